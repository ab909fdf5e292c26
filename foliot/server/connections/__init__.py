"""From a client's socket to a WSGI request, within Foliot's limits."""
