"""The duties that move work when no request does, one in each file."""
