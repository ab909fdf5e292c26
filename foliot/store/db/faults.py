"""Turns what a database or a disk raises into one line for the person who ran a command."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager

from peewee import PeeweeException

from foliot.errors import StartupError


@contextmanager
def explained(symptom: str, *more_errors: type[Exception]) -> Iterator[None]:
    expected: tuple[type[Exception], ...] = (PeeweeException, sqlite3.Error, OSError, *more_errors)
    try:
        yield
    except expected as error:
        # Postgres goes on to quote the row that it refused.
        cause = str(error).partition("\n")[0]
        raise StartupError(f"{symptom}: {' '.join(cause.split())}") from None
