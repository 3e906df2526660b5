"""A local engine and broker, and the demo that runs on them."""
