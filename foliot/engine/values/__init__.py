"""A run's JSON: what paths read, what a task is sent, and how large each may be."""
