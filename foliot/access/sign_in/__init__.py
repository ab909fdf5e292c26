"""Signing people in. Each way is one file, listed in `ways.py`; the other files serve them all."""
