"""The HTTP API: thin Flask views over the layers below."""
