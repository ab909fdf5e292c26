"""All that can be decided about a verified event before any transaction, for one workflow."""

from msgspec import Struct

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.engine.catalog import Version
from foliot.triggers.admission import Candidate, prepare_start
from foliot.triggers.follow_ups.matching import LaterEvent, prepare_follow_up
from foliot.triggers.verdicts import Verdict, explained_rejection, ignored, rejection
from foliot.workflows.model.trigger import Dedup

PARAMS_ALLOWANCE = 16 * 1024**2
"""Beyond the request's own size, since one large value can be mapped thousands of times."""


class Plan(Struct):
    version: Version
    action: Verdict | Candidate | LaterEvent
    event_id: str | None = None


def examine(version: Version, root: dict[str, Json], actor: str, room: int) -> Plan:
    """`root` holds the `body`, the `headers` and the `claims`."""
    trigger = version.workflow.trigger
    assert trigger is not None
    event_id, refusal = _event_id(trigger.dedup, root)
    for follow_up in trigger.follow_ups:
        if all(condition.holds(root) for condition in follow_up.filter):
            later = refusal or prepare_follow_up(version, follow_up, root, event_id, actor)
            return Plan(version, later, event_id)
    for condition in trigger.filter:
        if not condition.holds(root):
            return Plan(version, ignored(condition.explain(root)), event_id)
    start = refusal or prepare_start(version, trigger, root, event_id, actor, room)
    return Plan(version, start, event_id)


def _event_id(rule: Dedup | None, root: dict[str, Json]) -> tuple[str | None, Verdict | None]:
    """With the refusal that awaits the event if it is wanted."""
    if rule is None:
        return None, None
    value = rule.id_from.resolve(root)
    try:
        if isinstance(value, str | float):
            # Were such an ID to count as missing, every copy of its event might start a run.
            jsontext.dump_checked(value)
    except jsontext.InvalidJson as error:
        reason = f"the event ID cannot be stored: {error}"
        return None, explained_rejection("dedup_id_unresolvable", reason)
    if type(value) in (str, int) and value != "":
        return str(value), None
    if rule.on_missing_id == "skip":
        return None, None
    reason = f"{rule.id_from.text} is not a non-empty string or an integer"
    return None, rejection(400, "dedup_id_unresolvable", reason, status="rejected")
