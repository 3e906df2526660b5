"""Keywords that fit one collection: `auto`, re-ranked by how the collection treats each phrase."""
