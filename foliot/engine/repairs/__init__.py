"""Changing a run by hand: cancel, redrive, rewind and skip."""
