"""What the engine asks of whatever traces its runs."""

from typing import TYPE_CHECKING

from foliot.store.db.transaction import Transaction

if TYPE_CHECKING:
    from foliot.engine.run.saving import StoredRun


class Tracing:
    """With no spans of its own to add, Foliot passes on what it was given.

    A process that exports spans gives its engine a subclass.
    """

    def of_new_run(self, given: str | None, run_uuid: str, parent_uuid: str | None) -> str | None:
        """The run's `traceparent`. For a child, `given` is its parent's."""
        return given

    def of_attempt(self, of_run: str, token: str) -> str:
        return of_run

    def note_change(self, tx: Transaction, stored: "StoredRun") -> None:
        """It is shown every run that is saved, before the commit."""

    def close(self) -> None:
        """The process is stopping."""
