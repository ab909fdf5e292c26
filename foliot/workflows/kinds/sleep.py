"""The key `sleep`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from foliot.common.jsontext import Json
from foliot.workflows.loading.fields import Block, seconds, step_path
from foliot.workflows.model.kind_block import KindBlock
from foliot.workflows.model.paths import Path


class SleepRules(Block):
    exactly_one_of = ("seconds", "until")

    seconds = seconds(zero=True)
    until = step_path()


@dataclass(frozen=True)
class Sleep(KindBlock):
    """Has exactly one of its fields."""

    Rules = SleepRules
    path_keys = ("until",)

    seconds: float | None = None
    until: Path | None = None

    @classmethod
    def from_file(cls, block: Mapping[str, Json]) -> Self:
        return cls(until=Path.parse(block["until"])) if "until" in block else cls(block["seconds"])

    def output(self) -> tuple[None, str]:
        return None, "null"
