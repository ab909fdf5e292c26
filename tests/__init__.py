"""A regular package, or the one of this name that Paddle's library installs would hide it."""
