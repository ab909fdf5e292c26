"""Workflow files: finding them, loading them, and the model that they become."""
