"""What the busy apps' handler answers. A step's name, up to any `_`, chooses the answer."""

import json
from functools import cache

MEGABYTE = 1_000_000
STATE_KEYS = 50_000
"""They come to 950 KB."""
DELAY_SECONDS = {"second": 1, "hold": 5, "full": 0.5}


def compact(value):
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()


def emoji_text(index):
    """Of 15 KB. One emoji makes Python store every character of a string in four bytes."""
    return f"{index} 🙂".ljust(15_000, "x")


def megabyte_text(label):
    return label.ljust(MEGABYTE, "x")


def large_state():
    return {f"key_{number:06}": 10_000 + number for number in range(STATE_KEYS)}


@cache
def _full_answer():
    return compact({"output": megabyte_text("output"), "state": {"text": megabyte_text("state")}})


def answer(step, index, task_bytes):
    match step.partition("_")[0]:
        case "emoji":
            return compact({"output": emoji_text(index)})
        case "megabyte":
            return b'{"output":"%s"}' % megabyte_text(step).encode()
        case "full":
            return _full_answer()
        case "fill":
            return compact({"state": large_state()})
        case "patch":
            return compact({"state": {f"item_{index}": index}})
        case "weigh":
            return compact({"output": task_bytes})
        case _:
            return compact({"output": index})


def delay_seconds(step):
    return DELAY_SECONDS.get(step.partition("_")[0], 0)
