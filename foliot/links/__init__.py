"""Links over HTTP: answering a wait from an email, with no account."""
