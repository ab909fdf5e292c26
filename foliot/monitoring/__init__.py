"""How an operator sees what the server is doing: metrics, request ids, alerts and `doctor`."""
