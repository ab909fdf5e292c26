"""Random workflows that use every kind of step."""

from hypothesis import strategies as st

NAMES = ["s0", "s1", "s2", "s3", "s4"]
LIMIT = {"name": "shared", "concurrency": 2}
RETRY = {"max_attempts": 2, "base_delay_ms": 5000}
TIMEOUT_SECONDS = 20

_WAIT = {"wait": {"signal": "go", "fail_on": "stop", "timeout_seconds": 30}}
_KINDS = [
    {"retry": RETRY},
    {"retry": RETRY, "dispatch": "pull"},
    {"retry": RETRY, "dispatch": "pull", "heartbeat_seconds": 8, "limit": LIMIT},
    {"retry": RETRY, "for_each": "params.list", "max_parallel": 2},
    {"retry": RETRY, "for_each": "params.list", "limit": LIMIT},
    {"retry": RETRY, "for_each": "params.list", "limit": {"key": "item", "concurrency": 1}},
    {"sleep": {"seconds": 10}},
    _WAIT,
    {"signal": {"workflow": "flow", "key": "params.key", "name": "go"}, "retry": RETRY},
    {"workflow": {"id": "child"}},
    {"workflow": {"id": "child"}, "for_each": "params.list", "max_parallel": 2},
]


@st.composite
def workflows(draw):
    names = draw(st.lists(st.sampled_from(NAMES), min_size=2, unique=True))
    steps = {}
    for position, name in enumerate(names):
        step = dict(draw(st.sampled_from(_KINDS)))
        if "retry" in step and "signal" not in step:
            step |= {"timeout_seconds": TIMEOUT_SECONDS, "signals": ["go"]}
        if before := position and draw(
            st.lists(st.sampled_from(names[:position]), max_size=2, unique=True)
        ):
            step["depends_on"] = before
            step["trigger_rule"] = draw(
                st.sampled_from(
                    ["all_success", "all_success", "none_failed", "one_failed", "all_done"]
                )
            )
        if draw(st.integers(0, 5)) == 5:
            step["when"] = {"path": "state.off", "exists": False}
        if draw(st.integers(0, 5)) == 5:
            step["continue_on_error"] = True
        steps[name] = step
        if "signal" in step:  # Or it would nearly always be refused.
            steps["listen"] = _WAIT
    return steps
