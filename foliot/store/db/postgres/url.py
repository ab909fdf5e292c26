"""Reading a Postgres URL. libpq's own messages would quote it, password and all."""

import re
from contextlib import suppress

import psycopg
from psycopg.conninfo import conninfo_to_dict
from psycopg.pq import Conninfo

from foliot.errors import StartupError

# At an '@' or '/' in a password, libpq takes its parts for a host or a port, which errors quote.
_SPLIT_PASSWORD = re.compile(r"\w+://[^@/]*[@/][^?]*@")
# With an '@' in it, what looks like a query may be the end of a password.
_QUERY = re.compile(r"\w+://(?:[^@/]*@)?[^?@]*\?([^@]*)")
_CHOOSING_A_SCHEMA = "To choose a schema, write options=-csearch_path%3DNAME."
# What other drivers' parameters were meant to do.
_ADVICE = {
    "pgbouncer": "It marks the address of a pooler in transaction mode, which Foliot cannot use: "
    "give Postgres's own address, or that of a pooler in session mode.",
    "schema": _CHOOSING_A_SCHEMA,
    "currentschema": _CHOOSING_A_SCHEMA,
    "search_path": _CHOOSING_A_SCHEMA,
    "ssl": "To ask for TLS, write sslmode=require.",
}


def read_url(url: str) -> dict[str, str]:
    """libpq's connection parameters."""
    if not _SPLIT_PASSWORD.match(url) and (parameters := _parse(url)) is not None:
        return parameters
    fault = _fault_in_query(url) or (
        "is not a Postgres URL that libpq can read. "
        "Percent-encode any special characters in its password."
    )
    raise StartupError(f"FOLIOT_DATABASE_URL {fault}")


def _parse(url: str) -> dict[str, str] | None:
    with suppress(psycopg.Error, UnicodeError):
        return {key: str(value) for key, value in conninfo_to_dict(url).items()}
    return None


def _fault_in_query(url: str) -> str | None:
    query = _QUERY.fullmatch(url)
    known = {option.keyword.decode() for option in Conninfo.get_defaults()}
    follows_password = False
    for position, parameter in enumerate(query[1].split("&") if query else (), 1):
        name = parameter.partition("=")[0]
        if _parse(f"postgresql://?{parameter}") is not None:
            follows_password |= name.endswith("password")
        elif name in known:
            return (
                f"gives '{name}' a value that libpq cannot read. "
                "Percent-encode it: '=' is %3D, a space %20, and '%' itself %25."
            )
        elif name.lower() in _ADVICE or (re.fullmatch(r"[\w.-]+", name) and not follows_password):
            fault = f"has the parameter '{name}', which libpq does not know. Remove it."
            return f"{fault} {_ADVICE.get(name.lower(), '')}".strip()
        else:
            return (
                f"has a parameter, number {position}, that libpq does not know. "
                "Remove it, or write %26 for an '&' that is part of a password."
            )
    return None
