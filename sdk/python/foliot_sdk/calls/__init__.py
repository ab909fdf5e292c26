"""Calls: the pieces of a step's work whose results Foliot records."""
