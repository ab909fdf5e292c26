"""Queries about workspaces, their people, their apps and their workflows."""
