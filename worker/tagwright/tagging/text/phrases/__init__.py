"""From words to the phrases that can be tags, and their spelling."""
