"""The key `workflow`, which makes a step start a child run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from marshmallow import fields

from foliot.common.jsontext import Json
from foliot.workflows.loading.fields import Block, child_path, name
from foliot.workflows.model.kind_block import KindBlock
from foliot.workflows.model.paths import Path


class ChildRules(Block):
    id = name(required=True)
    params_map = fields.Dict(values=child_path())


@dataclass(frozen=True)
class Child(KindBlock):
    Rules = ChildRules
    task_keys = ("for_each", "max_parallel", "undoes")
    path_keys = ("params_map",)

    id: str
    params_map: Mapping[str, Path]
    """Its paths may start with `item` if the step has `for_each`."""

    @classmethod
    def from_file(cls, block: Mapping[str, Json]) -> Self:
        paths = block.get("params_map", {})
        return cls(block["id"], {key: Path.parse(text) for key, text in paths.items()})

    def output(self) -> tuple[dict[str, Json], str]:
        members = {"runId": {"type": "string"}, "state": True, "output": True}
        return members, "an object with 'runId', 'state' and the child's 'output'"

    @property
    def work(self) -> object:
        return self.id
