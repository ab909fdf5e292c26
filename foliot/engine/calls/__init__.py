"""Durable functions: the calls that a task records, waits on, and is sent again with."""
