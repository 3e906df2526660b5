"""Tagging before a document is indexed: the bulk helper and the proxy."""

from tagwright.inline.actions import tagged

__all__ = ["tagged"]
