"""What an operator sees of the server: metrics, request ids, alerts, traces and `doctor`."""
