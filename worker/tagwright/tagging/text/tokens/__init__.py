"""From characters to words and their classes."""
