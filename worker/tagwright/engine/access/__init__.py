"""Reaching the engine: its hosts, our credentials, and TLS."""
