"""Pipelines and their settings, checked, and identified by their content."""
