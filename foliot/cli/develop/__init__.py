"""The commands for writing a workflow on one's own machine."""
