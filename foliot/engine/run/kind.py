"""What the engine asks of a kind of step. `engine.kinds` has one of these for each kind."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, ClassVar, NamedTuple

from foliot.store.db.transaction import Transaction
from foliot.store.runs.records import StepRecord

if TYPE_CHECKING:
    from foliot.engine.core import Engine
    from foliot.engine.params_checks import Unchecked
    from foliot.engine.run.run import Run


class OpenWait(NamedTuple):
    """They sort in the order in which they are given signals."""

    since: int
    item: int
    number: int
    id: str
    address: str
    step: str


class Kind:
    """It holds nothing itself. With `for_each`, `step` is one item."""

    has_attempts: ClassVar[bool] = False
    """Whether it is tried and retried. Between two attempts nothing of it is in flight."""

    def begin(self, run: "Run", step: StepRecord, due_at: int) -> None:
        """The step may run, or is to be retried. This must end it or have it wait."""
        raise NotImplementedError

    def when_due(
        self, engine: "Engine", tx: Transaction, run: "Run", step: StepRecord
    ) -> "Unchecked | None":
        """The time that it waited for has come. Returns a check that must be done before it can."""
        raise NotImplementedError

    def waiting_for(self, run: "Run", name: str, signal: str) -> list[OpenWait]:
        """The waits that the step `name`, or its items, have open for this signal."""
        return []

    def take_signal(self, run: "Run", step: StepRecord) -> None:
        """A signal that `waiting_for` said it waits for has been stored."""
        raise NotImplementedError


Kinds = Mapping[str, Kind]
