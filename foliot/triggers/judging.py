"""A verified delivery is judged for each workflow at its address, and logged, in one commit."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from foliot.common import jsonparts, jsontext
from foliot.common.ids import new_uuid
from foliot.common.jsontext import Json
from foliot.engine.catalog import Version
from foliot.engine.core import Engine
from foliot.extensions.trigger_auth import Verifier
from foliot.plugin import Delivery
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.db.writer import ALONE, UNORDERED, Ahead, by_key
from foliot.store.triggers import dedup, deliveries
from foliot.store.triggers.deliveries import Content, Entry
from foliot.triggers.admission import Candidate, admit
from foliot.triggers.examining import PARAMS_ALLOWANCE, Plan, examine
from foliot.triggers.follow_ups.matching import LaterEvent, ManyMatches, follow_up
from foliot.triggers.verdicts import Verdict, rejection
from foliot.web.wire import MAX_HEADER_BYTES

TRIGGER_ACTOR = "trigger:webhook"

# How many runs one commit signals or cancels: for each workflow, and for all at an address.
_RUNS_AT_ONCE = 100
_RUNS_AT_ONCE_IN_ALL = 400


class Verified(Struct):
    delivery: Delivery
    address: str
    headers: dict[str, str]
    """Those that may be stored and mapped."""
    claims: dict[str, Json] | None


class Replaying(NamedTuple):
    entry_id: str
    first_id: str
    actor: str


class Judged(Struct, frozen=True):
    version: Version
    verdict: Verdict
    entry_id: str


def judge(
    store: Store,
    engine: Engine,
    versions: Sequence[Version],
    verifier: Verifier,
    event: Verified,
    replaying: Replaying | None = None,
) -> list[Judged]:
    """`versions` are in the order of their ids, so that every process locks in one order."""
    replay_of, first_id, actor = replaying or (None, None, None)
    plans = _plans(versions, verifier, event, actor or TRIGGER_ACTOR)
    claims = None if event.claims is None else jsontext.dump(event.claims)
    content = Content(claims, jsonparts.encode(event.headers).decode(), event.delivery.body)
    followers = [type(plan.action) for plan in plans].count(LaterEvent)
    most = min(_RUNS_AT_ONCE, _RUNS_AT_ONCE_IN_ALL // max(followers, 1))

    def record(tx: Transaction) -> list[Judged]:
        ids = sorted([new_uuid(tx.now) for _ in plans])
        judged, entries = [], []
        for plan, entry_id in zip(plans, ids, strict=True):
            match plan.action:
                case Candidate():
                    verdict = admit(engine, tx, plan.action)
                case LaterEvent():
                    verdict = follow_up(engine, tx, plan.action, entry_id, first_id, most)
                case Verdict():
                    verdict = plan.action
            version = plan.version
            judged.append(Judged(version, verdict, entry_id))
            entries.append(
                Entry(
                    id=entry_id,
                    app_id=version.app_id,
                    workflow=version.workflow.id,
                    version=version.number,
                    address=event.address,
                    outcome=verdict.outcome,
                    reason=verdict.reason,
                    run_uuid=verdict.run_uuid,
                    event_id=plan.event_id,
                    replay_of=replay_of,
                    first_id=first_id,
                    actor=actor,
                    shared_id=ids[0] if len(ids) > 1 else None,
                    **(verdict.reach._asdict() if verdict.reach else {}),
                )
            )
        deliveries.add(tx, entries, content)
        return judged

    actions = [plan.action for plan in plans]
    windows = [each.window for each in actions if isinstance(each, Candidate) and each.window]
    # A follow-up locks runs that are not known beforehand.
    order = ALONE if followers else by_key(windows[0]) if windows else UNORDERED
    while True:
        try:
            return store.write(record, order, Ahead(dedup.reading_ahead, windows))
        except ManyMatches as many:
            many.read(store)


def _plans(
    versions: Sequence[Version], verifier: Verifier, event: Verified, actor: str
) -> list[Plan]:
    """The parsed body ends here: it can be 25 times the size, and many deliveries wait at once."""
    try:
        body = verifier.parse(event.delivery)
    except ValueError as error:
        unreadable = rejection(400, "invalid_json", f"the body cannot be read: {error}")
        return [Plan(version, unreadable) for version in versions]
    root = {"body": body, "headers": event.headers, "claims": event.claims or {}}
    room = PARAMS_ALLOWANCE // len(versions) + len(event.delivery.body) + MAX_HEADER_BYTES
    return [examine(version, root, actor, room) for version in versions]
