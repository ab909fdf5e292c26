"""Routes for workers and handlers."""
