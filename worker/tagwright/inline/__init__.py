"""Tagging before a document is indexed: the bulk helper and the proxy."""
