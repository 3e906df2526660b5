"""The text layer that all methods share: tokens, languages, candidates, spelling, vectors."""
