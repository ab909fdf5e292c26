"""Sending tasks to handlers, and recording their answers."""
