"""The use cases on an index: preflight, follow, tag a range, status."""
