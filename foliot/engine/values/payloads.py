"""The size limits on what a run holds."""

from foliot.common import jsonparts

_MIB = 1024 * 1024

MAX_OUTPUT_BYTES = _MIB
MAX_STATE_BYTES = _MIB
MAX_ITEM_OUTPUT_BYTES = 16 * _MIB
MAX_CALL_BYTES = 16 * _MIB
"""The outputs of one task's calls, together."""
MAX_CHILD_PARAMS_BYTES = 18 * _MIB
MAX_INPUT_BYTES = 64 * _MIB
"""The outputs that one step is sent, or that its paths read, together."""


class TooLarge(Exception):
    pass


def checked_output(text: str) -> str:
    require_within(len(text.encode()), MAX_OUTPUT_BYTES, "the output is")
    return text


def patched_state(state: str, patch: str) -> str:
    parts = jsonparts.merge_patch(jsonparts.part_of(state), jsonparts.part_of(patch))
    merged = jsonparts.encode(parts)
    require_within(len(merged), MAX_STATE_BYTES, "the run's state would be")
    return merged.decode()


def require_within(size: int, limit: int, subject: str) -> None:
    if size > limit:
        raise TooLarge(
            f"{subject} {size} bytes of JSON, and the limit is {limit} bytes ({limit // _MIB} MiB)"
        )
