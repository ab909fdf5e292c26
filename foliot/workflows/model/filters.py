"""The conditions under a trigger's `filter`. They compare text: `102` matches `"102"`."""

import math
from dataclasses import dataclass

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.workflows.model.display import as_json, one_line
from foliot.workflows.model.paths import MISSING, Path


def comparable_text(value: str | float) -> str:
    return value if isinstance(value, str) else jsontext.dump(value)


@dataclass(frozen=True)
class FilterCondition:
    path: Path
    values: tuple[str, ...]

    def holds(self, root: Json) -> bool:
        found = self.path.resolve(root)
        if not isinstance(found, str | int | float) or _is_too_large(found):
            return False
        return comparable_text(found) in self.values

    def explain(self, root: Json) -> str:
        """Why the condition does not hold."""
        expected = (
            as_json(self.values[0]) if len(self.values) == 1 else f"one of {as_json(self.values)}"
        )
        return (
            f"{one_line(self.path.text)} is {_found(self.path.resolve(root))}, expected {expected}"
        )


def _is_too_large(value: Json) -> bool:
    return isinstance(value, float) and not math.isfinite(value)


def _found(value: Json) -> str:
    if value is MISSING:
        return "missing"
    if _is_too_large(value):
        return "a number that is too large"
    if isinstance(value, dict):
        return "an object"
    return "a list" if isinstance(value, list) else as_json(value)
