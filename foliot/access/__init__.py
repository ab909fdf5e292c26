"""Credentials, roles, workspaces and secrets."""
