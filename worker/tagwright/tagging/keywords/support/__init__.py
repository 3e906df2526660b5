"""What the keyword methods share."""
