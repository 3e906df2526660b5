"""Files of documents, as other tools and people write them."""
