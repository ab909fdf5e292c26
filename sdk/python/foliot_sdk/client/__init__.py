"""The API's client: how a request is made, and a file of routes for each subject."""
