"""One run in memory, and how it is read and saved."""
