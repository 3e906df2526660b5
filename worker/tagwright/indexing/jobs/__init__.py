"""Jobs: their records, the checks before a first write, and how they stand."""
