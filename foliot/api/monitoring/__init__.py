"""Routes that say how the server and its apps are doing."""
