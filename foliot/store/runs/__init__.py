"""Queries about one run and its parts."""
