"""The ingest plugin: building it, and putting its processor on an index's writes."""
