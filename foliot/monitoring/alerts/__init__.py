"""Finding what an operator should hear of, and posting it."""
