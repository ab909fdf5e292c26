"""Where to look for the runs that have some labels."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from peewee import JOIN, SQL, Tuple, fn

from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.labels import RunLabel
from foliot.store.models.runs import Run
from foliot.store.runs.labels import digest_of
from foliot.store.search.run_indexes import Ages, Stretch, among

Label = tuple[str, str]
"""A name and a value."""

_FEW = 200

_SOME_RUNS = Statement("""
    SELECT run_id FROM run_label WHERE digest = :digest AND app_id = :app_id
    ORDER BY created_at DESC, run_id DESC LIMIT :limit
""")
_NEXT_APP = Statement("""
    SELECT app_id FROM run_label WHERE digest = :digest AND app_id > :after ORDER BY app_id LIMIT 1
""")


@dataclass(frozen=True)
class CommonLabel(Stretch):
    """The runs of one app that have a label, when they are too many to sort."""

    def select(self, ages: Ages, *columns: Any) -> Any:
        conditions = [*self.conditions, Run.id == RunLabel.run]
        if ages.after is not None:
            conditions.append(RunLabel.created_at > ages.after)
        if ages.before is not None:
            conditions.append(Tuple(RunLabel.created_at, RunLabel.run) < Tuple(*ages.before))
        # SQLite keeps the order of a CROSS JOIN, so it starts from the label.
        query = RunLabel.select(*columns).join(Run, JOIN.CROSS).where(*conditions)
        return query.order_by(RunLabel.created_at.desc(), RunLabel.run.desc())


def stretches(tx: Transaction, app_ids: list[str] | None, labels: Sequence[Label]) -> list[Stretch]:
    """For each app, the runs with its rarest label. The others are left to `checks`."""
    digests = [digest_of(*label) for label in labels]
    found: list[Stretch] = []
    for app_id in _apps_with(tx, digests[0]) if app_ids is None else app_ids:
        samples = tx.read_each(
            _SOME_RUNS, [{"digest": each, "app_id": app_id, "limit": _FEW + 1} for each in digests]
        )
        rows, rarest = min(zip(samples, digests, strict=True), key=lambda pair: len(pair[0]))
        if len(rows) > _FEW:
            labelled = [RunLabel.digest == rarest, RunLabel.app_id == app_id]
            found.append(CommonLabel(labelled, lead=()))
        elif rows:
            found.append(among(row[0] for row in rows))
    return found


def is_each_on_more_than(tx: Transaction, app_id: str, labels: Sequence[Label], runs: int) -> bool:
    each = [{"digest": digest_of(*label), "app_id": app_id, "limit": runs + 1} for label in labels]
    return all(len(rows) > runs for rows in tx.read_each(_SOME_RUNS, each))


def checks(labels: Sequence[Label]) -> dict[str, Any]:
    return {f"label {number}": _has(label) for number, label in enumerate(labels)}


def _has(label: Label) -> Any:
    own = RunLabel.alias()
    # The `|| ''` keeps the planner on the run's own few labels.
    rows = own.select(SQL("1")).where(own.run == Run.id, own.digest.concat("") == digest_of(*label))
    return fn.EXISTS(rows.limit(1).offset(0))


def _apps_with(tx: Transaction, digest: str) -> Iterator[str]:
    app_id = ""
    while row := tx.one(_NEXT_APP, digest=digest, after=app_id):
        yield (app_id := row[0])
