"""Running under gunicorn.

These modules load in gunicorn's master, which gevent never patches. Whatever reaches peewee,
psycopg or requests is imported inside a function, once the process is patched.
"""
