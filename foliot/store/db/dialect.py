"""What the store needs from a kind of database."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, ClassVar, TypeVar

from peewee import Database

T = TypeVar("T")
Row = tuple[Any, ...]
Parameters = Mapping[str, Any]

PARAMETER = re.compile(r"(?<!:):(\w+)")


class Runner(ABC):
    """Runs SQL that has `:name` parameters and may end in a locking clause, in the order given."""

    @abstractmethod
    def fetch(self, sql: str, parameters: Parameters) -> list[Row]: ...

    @abstractmethod
    def send(self, sql: str, parameters: Parameters) -> None:
        """It may be held back, and fail, as late as the next `fetch` or `drain`."""

    @abstractmethod
    def fetch_each(self, sql: str, each: Sequence[Parameters]) -> list[list[Row]]: ...

    @abstractmethod
    def send_rows(self, sql: str, rows: Sequence[Row]) -> None:
        """As `send`. A row has a value for each parameter, in order, and no name comes twice."""

    @abstractmethod
    def insert(self, sql: str, row: Row) -> int | None:
        """For an insert of one row that ends in `RETURNING` its id. None if it wrote none."""

    def set_going(self) -> None:  # noqa: B027
        """Let the database begin on whatever was held back, without waiting for it."""

    def drain(self) -> None:  # noqa: B027
        """Run whatever was held back."""

    def commit(self) -> None:
        self.send("COMMIT", {})
        self.drain()

    def discard(self) -> None:  # noqa: B027
        """Before a rollback: forget whatever was held back, and its errors."""


class Dialect(ABC):
    reader_count: ClassVar[int]
    description: str
    """Names the database for a person, without credentials."""
    is_remote: bool = False
    single_machine: ClassVar[bool]
    """Every process that shares the database also shares the instance folder."""
    carries_hints: ClassVar[bool] = False

    @abstractmethod
    def connection(self, *, writes: bool) -> Database:
        """One physical connection, opened on first use. It has one user at a time."""

    def check_address(self) -> list[str]:
        """Before a command's first connection: raises `StartupError`, or returns warnings."""
        return []

    @abstractmethod
    def runner(self, db: Database, *, writes: bool = False) -> Runner:
        """For a connection that is open. `writes` is for the transactions of the writer."""

    @abstractmethod
    def begin(self, db: Database, *, writes: bool) -> int:
        """Open a transaction and return the database's time."""

    @abstractmethod
    def perform(self, transaction: Callable[[], T], *, writes: bool) -> T:
        """Run a whole transaction without blocking other greenlets."""

    @abstractmethod
    def lock(self, db: Database, name: str, *, wait: bool, shared: bool = False) -> bool:
        """Exclude other writers that ask for `name` until the transaction ends, if it is free."""

    @abstractmethod
    def migration_lock(self, db: Database) -> AbstractContextManager[None]: ...

    @abstractmethod
    def is_outage(self, error: BaseException) -> bool:
        """The database is away, locked or full, as opposed to refusing one statement."""

    def is_deadlock(self, error: BaseException) -> bool:
        return False

    def erase_deleted(self, db: Database) -> bool:
        """Leave no copy of deleted rows in the database's files. False if that has to wait."""
        return True

    def broadcast(self, db: Database, topics: Collection[str]) -> None:  # noqa: B027
        """Pass hints to other processes, where the database can."""

    def hints(self) -> Iterator[str]:
        """Other processes' hints, as they come."""
        return iter(())

    def close(self) -> None:  # noqa: B027
        """Release whatever is not a connection."""


def driver_error(error: BaseException) -> BaseException:
    """The driver's own exception, where peewee has wrapped it."""
    original: BaseException = getattr(error, "orig", error)
    return original if original is error else driver_error(original)
