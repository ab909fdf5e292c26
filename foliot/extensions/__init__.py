"""Finding the installed plugins, and calling them."""
