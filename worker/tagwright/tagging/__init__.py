"""Texts in, tags out. Knows no engine and no queue."""
