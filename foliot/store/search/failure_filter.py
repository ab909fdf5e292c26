"""The `failure` filter, which selects the runs that an app's health counts together."""

import re
from typing import Any, NamedTuple

from peewee import SQL, Tuple, fn

from foliot.store.models.runs import Run, Step, Task
from foliot.store.search.run_indexes import Position

FORM = re.compile(
    r"^([A-Za-z0-9_.-]{0,64}):([a-z_]{1,64})(?::([0-9a-f]{1,12}))?"
    r"(?:@([0-9]{1,15})\.([0-9]{1,18}))?$"
)


class FailureKey(NamedTuple):
    """A failed run has that of its own error, and a running one that of each step it retries."""

    step: str | None
    error_class: str
    cause: str | None = None
    """None for every cause."""
    after: Position | None = None
    """Where the count of failed runs stopped, if there were too many."""

    @classmethod
    def read(cls, text: str) -> "FailureKey":
        match = FORM.match(text)
        assert match is not None, "the route has checked it"
        step, error_class, cause, created_at, run_id = match.groups()
        after = (int(created_at), int(run_id)) if run_id else None
        return cls(step or None, error_class, cause, after)

    @property
    def text(self) -> str:
        named = ":".join([self.step or "", self.error_class, *filter(None, [self.cause])])
        return f"{named}@{self.after[0]}.{self.after[1]}" if self.after else named

    def condition(self) -> Any:
        failed = (Run.status == "failed") & (Run.error_step == self.step) & self._is_on(Run)
        if self.after:
            failed &= Tuple(Run.created_at, Run.id) > Tuple(*self.after)
        if self.step is None:
            return failed
        retrying = Task.select(SQL("1")).where(
            Task.run == Run.id,
            Task.name == self.step,
            Task.failures > 0,
            of_its_step(self._is_on(Step)),
        )
        # OFFSET keeps Postgres from answering this for all runs at once.
        return failed | ((Run.status == "running") & fn.EXISTS(retrying.limit(1).offset(0)))

    def _is_on(self, table: type[Run] | type[Step]) -> Any:
        of_class = table.error_class == self.error_class
        return of_class & (cause_in(table) == self.cause) if self.cause else of_class


def cause_in(table: type[Run] | type[Step]) -> Any:
    """A process of an earlier release stores none."""
    return fn.COALESCE(table.error_cause, "0")


def of_its_step(value: Any) -> Any:
    """For a task. Not a join, which Postgres might answer by reading the steps of every run."""
    return Step.select(value).where(
        Step.run == Task.run, Step.item == Task.item, Step.name == Task.name
    )
