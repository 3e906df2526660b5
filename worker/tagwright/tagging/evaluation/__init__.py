"""Judging methods on the user's own documents, with or without gold tags."""
