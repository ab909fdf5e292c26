"""The database: its tables, its queries by subject, and the writer that commits them."""
