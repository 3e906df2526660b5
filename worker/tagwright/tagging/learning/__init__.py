"""Learning an index: from a sample of its documents to a pipeline folder with topics and fitted keywords."""
