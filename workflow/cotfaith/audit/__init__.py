"""Checking a finished run: audit, explain, diff and bundle."""
