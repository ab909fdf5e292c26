"""JSON Merge Patch."""

from typing import Any


def merged(target: Any, patch: Any) -> Any:
    if not isinstance(patch, dict):
        return patch
    result = dict(target) if isinstance(target, dict) else {}
    for key, value in patch.items():
        if value is None:
            result.pop(key, None)
        else:
            result[key] = merged(result.get(key), value)
    return result


def combined(first: Any, second: Any, target: Any) -> Any:
    """One merge patch that does to `target` what these two would in turn."""
    if not isinstance(second, dict):
        return second
    members = target if isinstance(target, dict) else {}
    # An object that the first did away with must not get its old members back.
    both = dict(first) if isinstance(first, dict) else dict.fromkeys(members)
    for key, value in second.items():
        both[key] = combined(both.get(key, {}), value, members.get(key))
    return both
