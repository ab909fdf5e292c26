"""Queries behind metrics and alerts."""
