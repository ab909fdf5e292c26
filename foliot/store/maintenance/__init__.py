"""Work on a database as a whole: migrating, checking, copying and restoring it."""
