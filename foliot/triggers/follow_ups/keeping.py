"""Follow-ups that came before their run, for senders whose events arrive out of order.

A follow-up looks for runs and then keeps itself; a start looks for kept follow-ups and then stores
its run. A lock on their labels lets only one of the two go at a time, so neither misses the other.
"""

from collections.abc import Callable, Mapping
from functools import partial

from foliot.common.clock import format_time
from foliot.engine.catalog import Version
from foliot.engine.core import Engine
from foliot.store.db.transaction import Transaction
from foliot.store.runs.records import RunRecord
from foliot.store.triggers import deliveries, kept
from foliot.store.triggers.kept import Action
from foliot.triggers.follow_ups import reaching

# A start takes all that wait for its labels in one transaction.
MAX_KEPT = 100
MAX_KEPT_BYTES = 4 * 1024**2


def exclude_starts(tx: Transaction, match: str) -> None:
    tx.lock(_lock(match))


def keep(
    tx: Transaction, match: str, event: str, ends_at: int, action: Action, others: Mapping[str, int]
) -> str:
    """`others` has the sizes of those already kept. Returns the end of the log's reason."""
    if len(others) >= MAX_KEPT or sum(others.values()) >= MAX_KEPT_BYTES:
        return f"; not kept, since {len(others)} follow-ups are waiting for such a run already"
    kept.add(tx, match, event, ends_at, action)
    return f"; kept for runs that start before {format_time(ends_at)}"


def kept_for_start(
    engine: Engine, tx: Transaction, version: Version, labels: Mapping[str, str]
) -> list[Callable[[RunRecord], None]]:
    """What to do to a run with these labels once it is stored, in the order of arrival."""
    trigger = version.workflow.trigger
    matches = {
        kept.match_id(
            version.app_id, version.workflow.id, {name: labels[name] for name in rule.match}
        )
        for rule in (trigger.follow_ups if trigger else ())
        if rule.keep_minutes and rule.match.keys() <= labels.keys()
    }
    actions = []
    for match in sorted(matches):
        tx.lock(_lock(match), shared=True)  # Starts need not wait for each other.
        actions += kept.waiting_for(tx, match)
    return [partial(_hand_over, engine, tx, action) for action in sorted(actions)]


def _hand_over(engine: Engine, tx: Transaction, action: Action, record: RunRecord) -> None:
    refusal = reaching.reach(engine, tx, action, record)
    reason = f"{reaching.describe(action)}, kept for a run that started later"
    reason += f"; skipped: {refusal}" if refusal else ""
    deliveries.note_late_run(tx, action.entry_id, record.uuid, reason, took=refusal is None)


def _lock(match: str) -> str:
    return f"follow-ups of {match}"
