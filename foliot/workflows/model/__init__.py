"""A workflow once it is loaded: immutable, and known to be valid. No I/O."""
