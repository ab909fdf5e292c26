"""Signing people in."""
