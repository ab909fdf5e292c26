"""Schedules: making and changing them, and what a tick does."""
