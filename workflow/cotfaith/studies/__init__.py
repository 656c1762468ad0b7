"""The studies and their list: one module or folder for each."""
