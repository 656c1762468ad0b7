"""What the commands plan, init, label and store do."""
