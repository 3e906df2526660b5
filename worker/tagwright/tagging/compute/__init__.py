"""Compiled loops, hash tables and arrays that processes share. None of it knows about text."""
