"""Tables, queries by noun, and the writer that commits them in groups."""
