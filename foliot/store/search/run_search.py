"""Finding runs by filter, newest first."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, get_args

from peewee import SQL, fn

from foliot.common import jsontext
from foliot.common.clock import MINUTE
from foliot.store.db.text import digest, escape
from foliot.store.db.transaction import Transaction
from foliot.store.flow import limits
from foliot.store.models.runs import Run, Step, Task
from foliot.store.models.tenants import App
from foliot.store.models.workflows import WorkflowHead, WorkflowVersion
from foliot.store.runs.purging import NO_APP
from foliot.store.runs.records import STUCK_AFTER_FAILURES, WHOLE_STEP, Reason, RunStatus
from foliot.store.search import label_search, run_indexes
from foliot.store.search.failure_filter import FailureKey
from foliot.store.search.label_search import Label
from foliot.store.search.run_indexes import Ages, Found, Position, Stretch

STUCK_AFTER_MINUTES = 5

_STATUSES = frozenset(get_args(RunStatus))
_OF_WHOLE_RUNS = ("spawn_failed", "run_timeout", "undo_failed", "undone")
"""Classes of error that a run may have though none of its steps does."""
_MAX_APPS_ONE_BY_ONE = 100
_PART = 5000
_IS_QUEUED_UP = fn.COALESCE(Run.place, "") == "waiting"


@dataclass(frozen=True, kw_only=True)
class RunFilter:
    id: Sequence[str] = ()
    status: tuple[str, ...] = ()
    workflow: str | None = None
    step: str | None = None
    """A step that is waiting, running or failed. It narrows the other filters to that step."""
    key: str | None = None
    label: tuple[Label, ...] = ()
    """A run must have all of them."""
    idempotency_key: str | None = None
    error_class: str | None = None
    error_contains: str | None = None
    failure: str | None = None
    """The text of a `FailureKey`."""
    stuck: bool | None = None
    waiting_for: str | None = None
    """A waiting reason, or the name of a signal."""
    created_after: int | None = None
    created_before: int | None = None
    ended_after: int | None = None
    ended_before: int | None = None


def search(
    tx: Transaction, apps: Any, wanted: RunFilter, *, before: Position | None, limit: int
) -> list[Found]:
    app_ids = ids_of(tx, apps)
    statuses = _possible_statuses(wanted)
    if not statuses or app_ids == []:
        return []
    stretches = (_labelled if wanted.label and not wanted.id else _stretches)(
        tx, app_ids, wanted, statuses
    )
    if not stretches:
        return []
    checks = _about_the_run(app_ids, wanted, statuses) | _about_its_steps(tx, app_ids, wanted)
    # A run that ended before some time was also made before it.
    ends = [(at, 0) for at in (wanted.created_before, wanted.ended_before) if at is not None]
    ends += [(before[0], before[1])] if before else []
    ages = Ages(wanted.created_after, min(ends, default=None))
    since = wanted.ended_after
    if since is None or (ages.after is not None and ages.after >= since):
        return run_indexes.newest(tx, stretches, checks, ages, limit)

    found = run_indexes.newest(tx, stretches, checks, Ages(since, ages.before), limit)
    if len(found) < limit:
        # The rest were under way at `since`, and may be of any age.
        older = Ages(ages.after, min([*ends, (since + 1, 0)]))
        by_end = run_indexes.ended(sorted(statuses), checks["ended"])
        stretches = run_indexes.shorter(tx, stretches, by_end, older)
        found += run_indexes.newest(tx, stretches, checks, older, limit - len(found))
    return found


def still_matches(tx: Transaction, app_id: str, wanted: RunFilter, run_id: int) -> bool:
    """For a run that `search` once found: what cannot change about a run may go unchecked."""
    return bool(_matching_rows(tx, app_id, wanted, Run.id == run_id, 1))


def oldest_first(tx: Transaction, app_id: str, wanted: RunFilter, most: int) -> list[Found]:
    """All that match. If those are over `most`, it stops early, with more than `most` of them."""
    found: list[Found] = []
    before = None
    # In parts, since no other request is served while Postgres's rows are being unpacked.
    while True:
        part = search(tx, app_id, wanted, before=before, limit=_PART)
        found += part
        if len(part) < _PART or len(found) > most:
            return found[::-1]
        before = (part[-1].created_at, part[-1].id)


def last_stored(tx: Transaction) -> Found:
    """Of any app. There must be a run."""
    query = Run.select(Run.created_at, Run.id, Run.uuid).order_by(Run.id.desc())
    return Found(*tx.first(query.tuples()))


def stored_after(
    tx: Transaction, app_id: str, wanted: RunFilter, last: Found, limit: int
) -> list[Found] | None:
    """The matches that were stored since `last_stored`, newest first. Their age is not checked.

    None if that run is gone: SQLite may then have given its id, and lower ones, to later runs.
    """
    if tx.first(Run.select(Run.id).where(Run.id == last.id, Run.uuid == last.uuid)) is None:
        return None
    # With both ends given, Postgres expects few rows, and reads along the primary key.
    rows = Run.id.between(last.id + 1, last_stored(tx).id)
    return _matching_rows(tx, app_id, wanted, rows, limit)


def _matching_rows(
    tx: Transaction, app_id: str, wanted: RunFilter, rows: Any, limit: int
) -> list[Found]:
    statuses, ids = _possible_statuses(wanted), [app_id]
    checks = _about_the_run(ids, wanted, statuses) | _about_its_steps(tx, ids, wanted)
    return run_indexes.newest(tx, [Stretch([rows])], checks, Ages(None, None), limit)


def ids_of(tx: Transaction, apps: Any) -> list[str] | None:
    """`apps` is an app's id, a query that selects ids, or None for every app."""
    return [apps] if isinstance(apps, str) else None if apps is None else _column(tx, apps)


def is_stuck(now: int) -> Any:
    overdue = Task.due_at <= now - STUCK_AFTER_MINUTES * MINUTE
    return (Task.failures >= STUCK_AFTER_FAILURES) | overdue


def _column(tx: Transaction, query: Any) -> list[Any]:
    return [row[0] for row in tx.select(query.tuples())]


def _possible_statuses(wanted: RunFilter) -> frozenset[str]:
    statuses = frozenset(wanted.status) or _STATUSES
    if wanted.stuck or wanted.waiting_for is not None:
        statuses &= {"running"}
    if wanted.failure is not None:
        statuses &= {"running", "failed"}
    if not wanted.status and _names_a_step(wanted):
        statuses -= {"completed"}
    if (wanted.ended_after, wanted.ended_before) != (None, None):
        statuses -= {"running"}
    return statuses


def _labelled(
    tx: Transaction, app_ids: list[str] | None, wanted: RunFilter, statuses: frozenset[str]
) -> list[Stretch]:
    """A label may be on most runs, and then another of the filters may be the narrower."""
    by_label = label_search.stretches(tx, app_ids, wanted.label)
    has_rival = "completed" not in statuses or (wanted.key or wanted.idempotency_key)
    if not has_rival or not any(isinstance(each, label_search.CommonLabel) for each in by_label):
        return by_label
    others = _stretches(tx, app_ids, wanted, statuses)
    # Finding out takes as long as the shorter is, so the parts of one long search do it once.
    is_label_shorter = tx.remember(
        (_labelled, repr((app_ids, wanted))),
        lambda: run_indexes.shorter(tx, others, by_label, Ages(None, None)) is by_label,
    )
    return by_label if is_label_shorter else others


def _stretches(
    tx: Transaction, app_ids: list[str] | None, wanted: RunFilter, statuses: frozenset[str]
) -> list[Stretch]:
    """Where to look: the narrowest parts of an index that hold every match."""
    workflows = WorkflowHead.select(WorkflowHead.app, WorkflowHead.workflow)
    if app_ids is not None:
        workflows = workflows.where(WorkflowHead.app.in_(app_ids))
    if wanted.workflow is not None:
        workflows = workflows.where(WorkflowHead.workflow == escape(wanted.workflow))

    if wanted.id and wanted.idempotency_key is None:
        return [Stretch([_is_named(wanted)], settles=("id",))]
    if wanted.idempotency_key is not None:
        return [run_indexes.with_idempotency_key(digest(wanted.idempotency_key), workflows)]
    if wanted.key is not None:
        return [run_indexes.with_key(digest(wanted.key))]
    if statuses != {"running"} and (few := _few_with_errors(tx, wanted)) is not None:
        # A step of a running run can match without an error.
        ended = run_indexes.among(few, Run.status != "running")
        return [ended, *_not_completed(tx, app_ids, statuses & {"running"})]
    if "completed" not in statuses:
        return _not_completed(tx, app_ids, statuses)
    if wanted.workflow is not None:
        return [run_indexes.of_workflow(*row) for row in tx.select(workflows.tuples())]
    return [run_indexes.EVERY_RUN] if app_ids is None else [*map(run_indexes.of_app, app_ids)]


def _few_with_errors(tx: Transaction, wanted: RunFilter) -> list[int] | None:
    """In a run that has ended, a step can match only if it failed."""
    if wanted.error_class in _OF_WHOLE_RUNS or (wanted.step, wanted.error_class) == (None, None):
        return None
    return run_indexes.with_errors(tx, escape(wanted.error_class), escape(wanted.step))


def _not_completed(
    tx: Transaction, app_ids: list[str] | None, statuses: frozenset[str]
) -> list[Stretch]:
    # Failed runs are the likeliest to fill a page, which then shortens the other searches.
    in_order = [status for status in ("failed", "running", "cancelled") if status in statuses]
    each = app_ids or _column(tx, App.select(App.id).limit(_MAX_APPS_ONE_BY_ONE + 1))
    if app_ids is None and len(each) > _MAX_APPS_ONE_BY_ONE:
        return [run_indexes.not_completed(status, None) for status in in_order]
    return [run_indexes.not_completed(status, app) for status in in_order for app in each]


def _about_the_run(
    app_ids: list[str] | None, wanted: RunFilter, statuses: frozenset[str]
) -> dict[str, Any]:
    checks = {"app": Run.app_id != NO_APP if app_ids is None else Run.app_id.in_(app_ids)}
    checks |= label_search.checks(wanted.label)
    if wanted.id:
        checks["id"] = _is_named(wanted)
    if statuses != _STATUSES:
        checks["status"] = Run.status.in_(sorted(statuses))
    if wanted.workflow is not None:
        checks["workflow"] = Run.workflow == escape(wanted.workflow)
    if wanted.key is not None:
        checks["key"] = Run.key_digest == digest(wanted.key)
    if wanted.idempotency_key is not None:
        checks["idempotency key"] = Run.idempotency_digest == digest(wanted.idempotency_key)
    period = [] if wanted.ended_after is None else [Run.ended_at > wanted.ended_after]
    period += [] if wanted.ended_before is None else [Run.ended_at < wanted.ended_before]
    if period:
        checks["ended"] = reduce(operator.and_, period)
    return checks


def _is_named(wanted: RunFilter) -> Any:
    return Run.uuid.in_([escape(each) for each in wanted.id])


def _names_a_step(wanted: RunFilter) -> bool:
    return (wanted.step, wanted.error_class, wanted.error_contains) != (None, None, None)


def _about_its_steps(
    tx: Transaction, app_ids: list[str] | None, wanted: RunFilter
) -> dict[str, Any]:
    checks: dict[str, Any] = {}
    name, errors = wanted.step, _has_error(Step, wanted)
    if wanted.waiting_for == "dependencies":
        checks["waiting"] = _has_pending_step(tx, app_ids, name) & ~_IS_QUEUED_UP
    elif wanted.waiting_for == "concurrency":
        checks["waiting"] = _IS_QUEUED_UP
    elif wanted.waiting_for is not None:
        checks["waiting"] = _has(Task, name, _waits_for(tx, wanted.waiting_for))
    if errors or (name is not None and wanted.waiting_for is None):
        checks["step"] = _has(
            Step, name, Step.status.in_(("waiting", "running", "failed")), *errors
        )
    if errors and (name is None or wanted.error_class in _OF_WHOLE_RUNS):
        of_no_step = Run.error_step.is_null() | Run.error_class.in_(_OF_WHOLE_RUNS)
        place = of_no_step if name is None else Run.error_step == escape(name)
        checks["step"] |= reduce(operator.and_, _has_error(Run, wanted), place)
    if wanted.failure is not None:
        checks["failure"] = FailureKey.read(wanted.failure).condition()
    if wanted.stuck is not None:
        stuck = _has(Task, name, is_stuck(tx.now))
        checks["stuck"] = stuck if wanted.stuck else ~stuck
    return checks


def _has(table: type[Step] | type[Task], name: str | None, *conditions: Any) -> Any:
    rows = table.select(SQL("1")).where(table.run == Run.id, *conditions)
    if name is not None:
        rows = rows.where(table.name == escape(name))
    # OFFSET keeps Postgres from answering this for all runs at once, by reading the whole table.
    return fn.EXISTS(rows.limit(1).offset(0))


def _has_pending_step(tx: Transaction, app_ids: list[str] | None, name: str | None) -> Any:
    """A pending step may have no row, so it is found by what is missing."""
    if name is None:
        begun = Step.select(fn.COUNT(SQL("*"))).where(
            Step.run == Run.id, Step.item == WHOLE_STEP, Step.status.in_(("waiting", "running"))
        )
        return Run.open_steps > begun
    in_use = Run.select(Run.version_id).where(
        *run_indexes.not_completed("running", None).conditions
    )
    versions = WorkflowVersion.select(WorkflowVersion.id, WorkflowVersion.document).where(
        WorkflowVersion.id.in_(in_use if app_ids is None else in_use.where(Run.app_id.in_(app_ids)))
    )
    having = [row.id for row in tx.select(versions) if name in jsontext.load(row.document)["steps"]]
    return Run.version_id.in_(having) & ~_has(Step, name, Step.status != "pending")


def _has_error(table: type[Run] | type[Step], wanted: RunFilter) -> list[Any]:
    conditions = []
    if wanted.error_class is not None:
        conditions.append(table.error_class == escape(wanted.error_class))
    if wanted.error_contains is not None:
        found = _contains(table.error_message, wanted.error_contains)
        if table is Step:
            found |= _contains(Step.error_body, wanted.error_contains)
        conditions.append(found)
    return conditions


def _contains(column: Any, text: str) -> Any:
    """Escapes are first made single characters, or "no" would be found in a newline and an "o"."""
    stored, sought = column.cast("TEXT"), escape(text)
    for number, character in enumerate("\\\n\r\t\0", 1):
        stored = fn.REPLACE(stored, escape(character), chr(number))
        sought = sought.replace(escape(character), chr(number))
    return stored.contains(sought)


def _waits_for(tx: Transaction, reason: str) -> Any:
    retrying = ~Task.paused & (Task.due_at > tx.now) & (Task.failures > 0)
    ready = ~Task.paused & ~retrying
    limited = (Task.limit_id != Task.app_id) & limits.is_closed(Task.limit_id, tx.now)
    for_its_turn = Task.phase.in_(("push", "pull", "waiting", "decide")) & Task.reason.is_null()
    by_reason = {
        "queued": for_its_turn & (Task.phase != "pull") & ready & ~limited,
        "worker": (Task.phase == "pull") & ready & ~limited,
        "limit": Task.phase.in_(("push", "pull")) & ready & limited,
        "retry": for_its_turn & retrying,
        "paused": Task.paused,
        **{each: Task.reason == each for each in get_args(Reason)},
        "signal": (Task.phase == "waiting") & Task.signals.is_null(False),
    }
    if " " in reason:  # It would match two names that are stored side by side.
        return SQL("1 = 0")
    awaited = f" {escape(reason)} "
    by_name = fn.REPLACE(Task.signals, awaited, "") != Task.signals  # LIKE would ignore case.
    return by_reason[reason] | by_name if reason in by_reason else by_name
