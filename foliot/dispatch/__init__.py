"""Background duties. Each is safe to run in every process at once."""
