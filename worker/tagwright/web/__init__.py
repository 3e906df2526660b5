"""The HTTP API and the faceted search page."""
