"""Texts as sparse vectors, and the parts of the linear classifier."""
