"""The pytest fixture `foliot`. Every pytest run imports this package, so it imports nothing."""
