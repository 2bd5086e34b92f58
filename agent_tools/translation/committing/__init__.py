"""What `--commit` does."""
