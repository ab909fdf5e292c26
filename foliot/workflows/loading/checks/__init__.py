"""Rules that span several keys. Breaking one stops a file from loading."""
