"""Results as table files and pictures."""
