"""Routes for workspaces, people, apps and credentials."""
