"""What happens next in a run. Knows nothing of Flask or HTTP."""
