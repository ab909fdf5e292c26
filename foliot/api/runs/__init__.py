"""Routes that start, find and repair runs."""
