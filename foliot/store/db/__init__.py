"""Connections, transactions, and the writer that commits them in groups."""
