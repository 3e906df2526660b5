"""The user's own words: a vocabulary, aliases, block lists and stop words. They apply to every method."""
