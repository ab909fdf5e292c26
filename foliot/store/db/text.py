"""Users' text in columns. Postgres stores no NUL, and indexes nothing longer than 2,700 bytes."""

import hashlib
from typing import Any, overload

from peewee import TextField

from foliot.common import jsontext


@overload
def escape(text: str) -> str: ...
@overload
def escape(text: None) -> None: ...
def escape(text: str | None) -> str | None:
    """As the inside of a JSON string, so a search for escaped text still finds it."""
    return None if text is None else jsontext.dump(text)[1:-1]


@overload
def unescape(stored: str) -> str: ...
@overload
def unescape(stored: None) -> None: ...
def unescape(stored: str | None) -> str | None:
    if stored is None or "\\" not in stored:
        return stored
    text: str = jsontext.load(f'"{stored}"')
    return text


def digest(text: str) -> str:
    """Stands in for text of any length in an index."""
    return hashlib.sha256(text.encode()).hexdigest()[:32]


class EscapedTextField(TextField):
    """A column for whatever a user may type."""

    def db_value(self, value: Any) -> str | None:
        return escape(None if value is None else str(value))

    def python_value(self, value: Any) -> str | None:
        return unescape(None if value is None else str(value))


class SealedField(TextField):
    """A secret that the vault has sealed. A change of master key finds these by their type."""
