"""Refusing a pooler that hands one Postgres session to several clients in turn."""

import secrets
from collections.abc import Callable
from contextlib import closing

import psycopg

from foliot.errors import StartupError

_NOTICE_SECONDS = 2
_SERVER = """
    SELECT pg_backend_pid(), pg_is_in_recovery(), current_database(),
        coalesce(host(inet_server_addr()), 'its own machine'), current_setting('port')
"""


def refuse_shared_sessions(
    connection: psycopg.Connection, connect: Callable[[], psycopg.Connection]
) -> None:
    """It sets nothing and locks nothing, since other clients of the pool would inherit that."""
    [(pid, is_standby, database, host, port)] = connection.execute(_SERVER)
    # A pooler makes up the process id that it greets a client with. A standby has no LISTEN.
    if pid == connection.info.backend_pid or is_standby or _keeps_session(connection, connect):
        return
    raise StartupError(
        "the Postgres address is that of a pooler in transaction or statement mode, through which "
        "Foliot's locks, session settings and LISTEN cannot work. Use a pooler in session mode, or "
        f"Postgres's own address: this pooler reaches the database '{database}' at {host}, port "
        f"{port}. On Supabase, use port 5432 in place of 6543. On Neon, take '-pooler' out of the "
        "host."
    )


def _keeps_session(listener: psycopg.Connection, connect: Callable[[], psycopg.Connection]) -> bool:
    """Only a client that has a session to itself is told of a notice while it is idle."""
    channel = f"foliot_{secrets.token_hex(8)}"
    listener.execute(f"LISTEN {channel}")
    with closing(connect()) as notifier:
        notifier.execute(f"NOTIFY {channel}")
    notices = listener.notifies(timeout=_NOTICE_SECONDS, stop_after=1)
    heard = channel in [notice.channel for notice in notices]
    listener.execute(f"UNLISTEN {channel}")
    return heard
