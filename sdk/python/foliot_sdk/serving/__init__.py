"""How tasks arrive and answers leave: pushed over HTTP, or claimed by a worker."""
