"""Later events, which signal or cancel the runs that have their labels."""
