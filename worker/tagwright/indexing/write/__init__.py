"""One document's way through a worker: read, decide, write back."""
