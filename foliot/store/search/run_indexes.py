"""Reading runs newest first, along an index of our choosing.

Left to choose, SQLite has no statistics, and Postgres expects matches to be spread evenly over
time. Either then walks through every completed run. So a query here offers one index, and hides
its other conditions from the rest.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from peewee import SQL, NodeList, Tuple

from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.runs import Run

Position = tuple[int, int]
"""A run's `created_at` and `id`."""

_FEW_ERRORS = 500
_OF_CLASS = Statement("""
    SELECT run_id FROM step WHERE error_class = :error_class ORDER BY name LIMIT :limit
""")
_OF_CLASS_AND_STEP = Statement("""
    SELECT run_id FROM step WHERE error_class = :error_class AND name = :name
    ORDER BY error_class, name, run_id LIMIT :limit
""")
_NEXT_CLASS = Statement("SELECT min(error_class) FROM step WHERE error_class > :after")


class Found(NamedTuple):
    created_at: int
    id: int
    uuid: str


@dataclass(frozen=True)
class Ages:
    """Neither end is included."""

    after: int | None
    before: Position | None

    def conditions(self) -> list[Any]:
        conditions = [] if self.after is None else [Run.created_at > self.after]
        if self.before is not None:
            conditions.append(Tuple(Run.created_at, Run.id) < Tuple(*self.before))
        return conditions


@dataclass(frozen=True)
class Stretch:
    """Runs that lie side by side in one index."""

    conditions: Sequence[Any]
    settles: tuple[str, ...] = ()
    """The checks that every run in it passes."""
    lead: tuple[Any, ...] | None = None
    """What the index is ordered by ahead of age; None if the runs have to be sorted."""

    def select(self, ages: Ages, *columns: Any) -> Any:
        """In the order of age only if the index has it."""
        if self.lead is None:
            return Run.select(*columns).where(*self.conditions, *map(_hidden, ages.conditions()))
        query = Run.select(*columns)
        for condition in (*self.conditions, *ages.conditions()):
            query = query.where(condition)
        return query.order_by(*(key.desc() for key in (*self.lead, Run.created_at, Run.id)))


EVERY_RUN = Stretch((), lead=())


def _pinned(column: Any, value: str, settles: str, *conditions: Any) -> Stretch:
    # Given `=`, Postgres drops the column from ORDER BY, and then `run_by_time` fits as well.
    return Stretch([column.in_([value, value]), *conditions], tuple(settles.split()), (column,))


def of_app(app_id: str) -> Stretch:
    return _pinned(Run.app_id, app_id, "app")


def of_workflow(app_id: str, workflow: str) -> Stretch:
    return _pinned(Run.app_id, app_id, "app workflow", Run.workflow == workflow)


def with_key(key_digest: str) -> Stretch:
    return _pinned(Run.key_digest, key_digest, "key")


def with_idempotency_key(key_digest: str, workflows: Any) -> Stretch:
    """`workflows` selects each app and workflow to look in, since the index starts with those."""
    among = Tuple(Run.app_id, Run.workflow).in_(workflows)
    settles = ("app", "workflow", "idempotency key")
    return Stretch([among, Run.idempotency_digest == key_digest], settles)


def not_completed(status: str, app_id: str | None) -> Stretch:
    is_open = status == "running"
    in_index = SQL("status <> 'completed'" if is_open else "status IN ('failed', 'cancelled')")
    if app_id is None:
        return Stretch([Run.status == status, in_index], ("status",))
    return _pinned(Run.status, status, "status app", Run.app_id == app_id, in_index)


def with_errors(tx: Transaction, error_class: str | None, name: str | None) -> list[int] | None:
    """The runs in which a step of this name has an error of this class. None if there are many."""
    statement = _OF_CLASS if name is None else _OF_CLASS_AND_STEP
    run_ids: list[int] = []
    for each in _error_classes(tx) if error_class is None else [error_class]:
        rows = tx.run(statement, error_class=each, name=name, limit=_FEW_ERRORS + 1)
        run_ids += [row[0] for row in rows]
        if len(run_ids) > _FEW_ERRORS:
            return None
    return run_ids


def _error_classes(tx: Transaction) -> Iterator[str]:
    error_class = ""
    while error_class := tx.run(_NEXT_CLASS, after=error_class)[0][0]:
        yield error_class


def among(run_ids: Iterable[int], *conditions: Any) -> Stretch:
    # Written out, because the query builder takes longer over each value than the database does.
    listed = SQL(f"({', '.join(f'{run_id:d}' for run_id in run_ids) or 'NULL'})")
    return Stretch([Run.id.in_(listed), *map(_hidden, conditions)])


def ended(statuses: Sequence[str], period: Any) -> list[Stretch]:
    return [
        Stretch([Run.status.in_(statuses), period, SQL(which)], ("status", "ended"))
        for which in ("root_id IS NULL", "root_id IS NOT NULL")
    ]


def newest(
    tx: Transaction, stretches: Iterable[Stretch], checks: dict[str, Any], ages: Ages, limit: int
) -> list[Found]:
    """The runs in any of the stretches that pass every check."""
    found: list[Found] = []
    for stretch in stretches:
        if len(found) == limit:  # Nothing older can make the page any more.
            ages = Ages(found[-1].created_at - 1, ages.before)
        query = stretch.select(ages, Run.created_at, Run.id, Run.uuid)
        for name, check in checks.items():
            if name not in stretch.settles:
                query = query.where(_hidden(check))
        if stretch.lead is None:
            query = query.order_by((Run.created_at + SQL("0")).desc(), Run.id.desc())
        found += [Found(*row) for row in tx.select(query.limit(limit).tuples())]
        found = sorted(found, reverse=True)[:limit]
    return found


def shorter(tx: Transaction, one: list[Stretch], other: list[Stretch], ages: Ages) -> list[Stretch]:
    """Roughly, and at a cost that grows only with the shorter."""
    length = 250
    while True:
        for stretches in (one, other):
            if not any(_is_longer(tx, stretch, ages, length) for stretch in stretches):
                return stretches
        length *= 4


def _is_longer(tx: Transaction, stretch: Stretch, ages: Ages, length: int) -> bool:
    # An index that is not in the order of age is read whole, whatever ages are asked for.
    read = Ages(None, None) if stretch.lead is None else ages
    return tx.first(stretch.select(read, Run.id).offset(length).tuples()) is not None


def _hidden(condition: Any) -> Any:
    """The same condition, with the same estimate, which no index can serve."""
    return NodeList((NodeList((condition,), parens=True), SQL("IS TRUE")))
