"""One file a keyword extraction method."""
