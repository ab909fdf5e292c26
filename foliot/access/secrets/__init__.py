"""The master key, and the secrets that it seals."""
