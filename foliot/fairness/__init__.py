"""Sharing one process between apps: whose work it is, whose turn it is, and how much each holds."""
