"""Queries about trigger addresses, their secrets and their deliveries."""
