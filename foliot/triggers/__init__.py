"""The ordered checks that turn a delivery into a run."""
