"""What the API and the trigger addresses share of HTTP."""
