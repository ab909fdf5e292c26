"""Foliot Console: static files that are a client of the public API."""
