"""The size limits on what a run holds."""

from foliot import jsontext
from foliot.jsontext import Json

MAX_OUTPUT_BYTES = 1024 * 1024
MAX_STATE_BYTES = 1024 * 1024
MAX_FAN_BYTES = 16 * 1024 * 1024


class TooLarge(Exception):
    pass


def checked_output(text: str) -> str:
    return _within(text, MAX_OUTPUT_BYTES, "the output is")


def patched_state(state: str, patch: Json) -> str:
    merged = jsontext.merge_patch(jsontext.load(state), patch)
    return _within(jsontext.dump(merged), MAX_STATE_BYTES, "the run's state would be")


def _within(text: str, limit: int, subject: str) -> str:
    size = len(text.encode())
    if size > limit:
        raise TooLarge(f"{subject} {size} bytes of JSON, and the limit is {limit} bytes (1 MiB)")
    return text
