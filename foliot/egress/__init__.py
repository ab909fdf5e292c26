"""Where a push may connect, and the client that holds to it."""
