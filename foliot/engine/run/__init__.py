"""One run in memory, the rules that change it, and how it is read and saved."""
