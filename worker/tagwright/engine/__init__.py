"""Everything that talks to OpenSearch or Elasticsearch."""
