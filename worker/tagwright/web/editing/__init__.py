"""What `serve --curate` adds: corrections, proposals, and reviewing a classifier."""
