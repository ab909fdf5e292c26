"""Which runs a follow-up concerns, and whether it has been applied before."""

from dataclasses import dataclass, field
from typing import NamedTuple

from foliot.common import jsontext
from foliot.common.clock import MINUTE
from foliot.common.ids import lowest_uuid, time_of_uuid
from foliot.common.jsontext import Json
from foliot.engine.catalog import Version
from foliot.engine.core import Engine
from foliot.engine.values.scope import as_key
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.search import label_search, run_search
from foliot.store.search.run_indexes import Found
from foliot.store.search.run_search import RunFilter
from foliot.store.triggers import dedup, deliveries, kept
from foliot.store.triggers.kept import Action
from foliot.triggers.follow_ups import keeping, reaching
from foliot.triggers.verdicts import Reach, Verdict, duplicate, explained_rejection, ignored
from foliot.workflows.model.display import as_json, one_line
from foliot.workflows.model.paths import MISSING
from foliot.workflows.model.trigger import FollowUp

MAX_MATCHES = 100_000
_MOST_IN_THE_WRITER = 1000


class _ReadOutside(NamedTuple):
    run_uuids: list[str]
    last: Found
    """Runs in later rows are not among them."""


@dataclass(frozen=True, slots=True)
class LaterEvent:
    """An event that a follow-up has taken. Only the database can say which runs it concerns."""

    version: Version
    rule: FollowUp
    labels: dict[str, str]
    payload: str
    actor: str
    id: str | None
    """Alike in every copy of the event, if the trigger has `dedup`."""
    read_outside: dict[str | None, _ReadOutside] = field(default_factory=dict)
    """By the id that the runs must precede."""

    @property
    def sought(self) -> str:
        return ", ".join(f"{name} {as_json(value)}" for name, value in self.labels.items())


class ManyMatches(Exception):
    """There may be too many for the writer. Leave the transaction, `read` them, and try again.

    With `keep_minutes`, starts are locked out while the `last` run is noted. So a matching run
    either is committed by then or gets a later row, and none is missed between the two tries.
    """

    def __init__(self, event: LaterEvent, before_id: str | None, last: Found) -> None:
        self._event, self._before_id, self._last = event, before_id, last

    def read(self, store: Store) -> None:
        event, before_id = self._event, self._before_id
        app_id, wanted = event.version.app_id, _filter(event, before_id)
        found = store.read(lambda tx: run_search.oldest_first(tx, app_id, wanted, MAX_MATCHES))
        if len(found) <= MAX_MATCHES:  # Otherwise the list is cut short, and must stay too long.
            found = [run for run in found if run.id <= self._last.id]
            uuids = _uuids(found, before_id)
        else:
            uuids = _uuids(found, None)
        event.read_outside[before_id] = _ReadOutside(uuids, self._last)


def prepare_follow_up(
    version: Version, rule: FollowUp, root: dict[str, Json], event_id: str | None, actor: str
) -> LaterEvent | Verdict:
    labels = {}
    for name, path in rule.match.items():
        if (value := _label(path.resolve(root))) is None:
            return ignored(
                f"{one_line(path.text)} has no value to match '{name}' with", Reach(None)
            )
        labels[name] = value
    found = rule.payload.resolve(root) if rule.payload else None
    try:
        payload = jsontext.dump_checked(None if found is MISSING else found)
    except jsontext.InvalidJson as error:
        return explained_rejection("payload_invalid", f"the payload cannot be stored: {error}")
    # IDs are counted apart for starts, cancels and each signal, because `dedup` may read the ID of
    # an order, which all of that order's events have.
    scope = f"{version.workflow.id} {rule.signal or ''}"
    identity = event_id and dedup.window_id(version.app_id, scope, event_id)
    return LaterEvent(version, rule, labels, payload, actor, identity)


def follow_up(
    engine: Engine,
    tx: Transaction,
    event: LaterEvent,
    entry_id: str,
    first_id: str | None,
    most: int,
) -> Verdict:
    """`first_id` is given for a replay. Runs past the first `most` go to a bulk job.

    May raise `ManyMatches`.
    """
    app_id, workflow, rule = event.version.app_id, event.version.workflow, event.rule
    match = kept.match_id(app_id, workflow.id, event.labels)
    if rule.keep_minutes:
        keeping.exclude_starts(tx, match)
    if event.id:
        tx.lock(f"follow-up {event.id}")
        if dedup.is_open(tx, event.id) or deliveries.first_follow_up(tx, event.id, "applied"):
            return duplicate("the event has been applied")
        # A sender's second try must not reach runs that began after its first.
        earlier = (first_id, deliveries.first_follow_up(tx, event.id, "ignored"))
        first_id = min(filter(None, earlier), default=None)
    origin = first_id or entry_id
    waiting = kept.sizes(tx, match) if rule.keep_minutes else {}
    if (event.id or origin) in waiting:
        return duplicate("the event is being kept for runs that may start")

    ends_at = time_of_uuid(origin) + rule.keep_minutes * MINUTE
    run_uuids = _matches(tx, event, first_id and max(first_id, lowest_uuid(ends_at)))
    if len(run_uuids) > MAX_MATCHES:
        reason = f"it matches more than {MAX_MATCHES:,} runs, which is the limit"
        return explained_rejection("too_many_runs", reason)
    action = Action(entry_id, event.actor, rule.signal, event.id, event.payload)
    afterwards = ""
    if rule.keep_minutes and ends_at > tx.now:
        afterwards = keeping.keep(tx, match, event.id or origin, ends_at, action, waiting)
    if not run_uuids:
        which = "running or failed run" if rule.signal else "running run"
        since = " that began before the event first came" if first_id else ""
        return ignored(f"no {which}{since} has {event.sought}{afterwards}", Reach(event.id))

    if event.id and workflow.trigger and workflow.trigger.dedup:
        dedup.open_window(tx, event.id, workflow.trigger.dedup.ttl_minutes * MINUTE)
    job, refusals = reaching.reach_all(engine, tx, app_id, action, run_uuids, most)
    reason = f"{reaching.describe(action)} for {event.sought}{afterwards}"
    return _applied(event, run_uuids, refusals, job, reason)


def _applied(
    event: LaterEvent, run_uuids: list[str], refusals: list[str], job: str | None, reason: str
) -> Verdict:
    reach = Reach(event.id, len(run_uuids) - len(refusals), len(refusals), job)
    reply: dict[str, Json] = {"status": "applied", "runs": reach.runs}
    if refusals:
        reply["skipped"] = reach.skipped
        reason += f"; {reach.skipped} skipped: {refusals[0]}"
    only_run = run_uuids[0] if len(run_uuids) == 1 else None
    return Verdict("applied", 200, reply, reason, only_run, reach)


def _label(value: Json) -> str | None:
    """What cannot be stored is no run's label."""
    try:
        jsontext.dump_checked(value if isinstance(value, str | float) else None)
    except jsontext.InvalidJson:
        return None
    return as_key(value)


def _matches(tx: Transaction, event: LaterEvent, before_id: str | None) -> list[str]:
    """Oldest first."""
    app_id, wanted = event.version.app_id, _filter(event, before_id)
    if known := event.read_outside.get(before_id):
        since = run_search.stored_after(tx, app_id, wanted, known.last, MAX_MATCHES + 1)
        if since is not None:
            return known.run_uuids + _uuids(since[::-1], before_id)
    if label_search.is_each_on_more_than(tx, app_id, wanted.label, _MOST_IN_THE_WRITER):
        raise ManyMatches(event, before_id, run_search.last_stored(tx))
    found = run_search.search(tx, app_id, wanted, before=None, limit=MAX_MATCHES + 1)
    return _uuids(found[::-1], before_id)


def _filter(event: LaterEvent, before_id: str | None) -> RunFilter:
    return RunFilter(
        workflow=event.version.workflow.id,
        status=("running", "failed") if event.rule.signal else ("running",),
        label=tuple(event.labels.items()),
        created_before=time_of_uuid(before_id) + 1 if before_id else None,
    )


def _uuids(found: list[Found], before_id: str | None) -> list[str]:
    """Ids sort by time, and more finely than by the millisecond."""
    return [run.uuid for run in found if not before_id or run.uuid < before_id]
