"""Outputs. Each streams an agenda into its format; the run guards and replaces the file."""
