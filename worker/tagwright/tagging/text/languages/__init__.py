"""Each text's language, and what is known of its words."""
