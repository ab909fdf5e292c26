"""Finding and counting the runs of an app."""
