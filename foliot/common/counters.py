"""What this process counts for /metrics. No label comes from a tenant."""

from collections.abc import Callable
from functools import partial

from foliot.common.tally import Counter, Histogram, Tally

TALLY = Tally()

DELIVERIES = Counter(
    TALLY,
    "foliot_deliveries",
    "Requests to trigger addresses, by what became of them.",
    outcome=(
        *("accepted", "applied", "ignored", "deduplicated", "rejected", "forbidden"),
        *("unmounted", "unavailable", "error"),
    ),
)
RUNS_STARTED = Counter(TALLY, "foliot_runs_started", "Runs that were stored.")
RUNS_ENDED = Counter(
    TALLY,
    "foliot_runs_ended",
    "Runs that ended. A repaired run may end again.",
    status=("completed", "failed", "cancelled"),
)
PUSHES = Counter(
    TALLY,
    "foliot_pushes",
    "Pushes, by the handler's answer or the class of the error.",
    result=(
        *("completed", "handed_back", "deferred", "handler_error", "handler_unreachable"),
        *("blocked_address", "timeout", "invalid_response", "output_too_large"),
    ),
)
CALLS_ENDED = Counter(
    TALLY, "foliot_calls_ended", "Calls of functions that ended.", status=("completed", "failed")
)
UNDOS_STARTED = Counter(TALLY, "foliot_undos_started", "Runs that began to undo their work.")
PUSH_SECONDS = Histogram(
    TALLY,
    "foliot_push_duration_seconds",
    "From the start of a push to its answer or error.",
    bounds=(0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300),
)
ALERT_MESSAGES = Counter(
    TALLY,
    "foliot_alert_messages",
    "Messages posted to the alert URL.",
    result=("sent", "failed"),
)

COUNTERS = (
    DELIVERIES,
    RUNS_STARTED,
    RUNS_ENDED,
    CALLS_ENDED,
    UNDOS_STARTED,
    PUSHES,
    ALERT_MESSAGES,
)

AT_RUN_EVENT: dict[str, Callable[[], None]] = {
    "run_started": RUNS_STARTED.add,
    "run_completed": partial(RUNS_ENDED.add, "completed"),
    "run_failed": partial(RUNS_ENDED.add, "failed"),
    "run_cancelled": partial(RUNS_ENDED.add, "cancelled"),
    "call_completed": partial(CALLS_ENDED.add, "completed"),
    "call_failed": partial(CALLS_ENDED.add, "failed"),
    "undo_started": UNDOS_STARTED.add,
}
"""What to call once an event of a run's history is committed."""
