"""The fault suite: an application that never stops writing, a deployment, and what can go wrong between them."""
