"""Starting and reloading a server."""
