"""Routes that register and read workflows."""
