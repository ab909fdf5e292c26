"""Auth modes: the ways a delivery proves that it is genuine."""
