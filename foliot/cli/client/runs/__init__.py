"""The commands that read and repair runs."""
