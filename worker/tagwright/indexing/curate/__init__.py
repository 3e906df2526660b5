"""People's corrections, and taking our tags out again."""
