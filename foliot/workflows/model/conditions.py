"""The conditions under a step's `when`. They are typed: `5` is not `"5"`."""

import operator
from dataclasses import dataclass

from foliot.common.jsontext import Json, dump, same
from foliot.workflows.model.display import as_json
from foliot.workflows.model.paths import MISSING, Path

_ORDERINGS = {"gt": operator.gt, "gte": operator.ge, "lt": operator.lt, "lte": operator.le}
OPERATORS = ("eq", "ne", *_ORDERINGS, "in", "exists")


@dataclass(frozen=True)
class Condition:
    path: Path
    operator: str
    operand: Json

    def may_equal(self, json_bytes: int) -> bool:
        """Whether a value of this size could equal the operand, or a part of it."""
        # `1e308` can also be written with 309 digits.
        return json_bytes <= 64 * len(dump(self.operand).encode())

    def holds_for(self, found: Json) -> bool:
        if self.operator == "exists":
            return (found is not MISSING) is self.operand
        if found is MISSING:
            return self.operator == "ne"
        match self.operator:
            case "eq":
                return same(found, self.operand)
            case "ne":
                return not same(found, self.operand)
            case "in":
                return any(same(found, choice) for choice in self.operand)
        kinds = {type(found), type(self.operand)}
        comparable = kinds <= {int, float} or kinds == {str}
        return comparable and bool(_ORDERINGS[self.operator](found, self.operand))

    def describe(self) -> str:
        return f"{self.path.text} {self.operator} {as_json(self.operand)}"
