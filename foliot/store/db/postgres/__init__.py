"""All that is particular to Postgres."""
