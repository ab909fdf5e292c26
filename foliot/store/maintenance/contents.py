"""What a database holds, asked only of columns that every release's schema has."""

from dataclasses import dataclass, field

from peewee import Database

from foliot.errors import StartupError
from foliot.store.maintenance import migrate
from foliot.store.models.people import Person
from foliot.store.models.runs import Process, Run
from foliot.store.models.tenants import DEFAULT_WORKSPACE, App, KeyCheck, Workspace


@dataclass(frozen=True)
class Contents:
    apps: int
    runs: int
    running: int
    key_check: str | None = field(repr=False)
    """Sealed with the master key. None if no server has started on the database."""


def contents_of(db: Database, description: object) -> Contents:
    if not migrate.applied(db):
        raise StartupError(f"{description} holds no tables of Foliot's")
    return Contents(
        apps=App.select().count(db),
        runs=Run.select().count(db),
        running=Run.select().where(Run.status == "running").count(db),
        key_check=KeyCheck.select(KeyCheck.sealed).scalar(db),
    )


def is_empty(db: Database) -> bool:
    """It holds no more than a server's first start makes. All else belongs to one of these."""
    if not migrate.applied(db):
        return True
    workspaces = Workspace.select().where(Workspace.id != DEFAULT_WORKSPACE)
    return not any(query.exists(db) for query in (App.select(), workspaces, Person.select()))


def forget_processes(db: Database) -> None:
    """They never ran on this copy. With no heartbeat, their pushes are sent again at once."""
    Process.delete().execute(db)


class NotEmpty(StartupError):
    def __init__(self, description: object, remedy: str) -> None:
        super().__init__(f"{description} already holds data, so nothing was changed. {remedy}")
