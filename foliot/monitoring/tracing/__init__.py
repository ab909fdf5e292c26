"""Runs, attempts and calls as OpenTelemetry spans."""
