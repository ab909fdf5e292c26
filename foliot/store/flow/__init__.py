"""Queries about when work may go: what is due, limits, concurrency, pauses and schedules."""
