"""What the computing calls return."""
