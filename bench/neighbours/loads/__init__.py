"""Each load is a function of a stage and a count, and raises if its results are wrong.

The work grows in step with the count, which stands for COUNT in the function's docstring.
"""

from bench.neighbours.loads import (
    deliveries,
    fan_outs,
    large_values,
    pulls,
    removal,
    slots,
    timers,
)

# By name: the function, and its count at full scale.
LOADS = {
    "emoji-fan-out": (fan_outs.large_inputs, 1000),
    "outputs-100": (large_values.read_outputs, 100),
    "outputs-1000": (large_values.read_outputs, 1000),
    "retention": (removal.retention, 200),
    "state-patches": (large_values.patch_state, 300),
    "slow-schema": (fan_outs.slow_schema, 10),
    "deliveries": (deliveries.large_bodies, 250),
    "same-app": (slots.same_app, 200),
    "nine-apps": (slots.nine_apps, 130),
    "idle-polls": (pulls.idle_polls, 1900),
    "wide-fan-out": (fan_outs.quick_items, 10_000),
    "timers": (timers.all_due, 10_000),
    "pull-backlog": (pulls.large_claims, 1000),
    "purge": (removal.purge_outputs, 1000),
    "cancel": (removal.cancel_family, 10_000),
    "large-answers": (large_values.full_answers, 250),
}
