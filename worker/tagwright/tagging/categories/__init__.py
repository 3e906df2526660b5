"""One file a category assignment method."""
