"""The key `signal`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from foliot.common.jsontext import Json
from foliot.workflows.loading.fields import Block, name, step_path
from foliot.workflows.model.kind_block import KindBlock
from foliot.workflows.model.paths import Path


class SignalRules(Block):
    workflow = name(required=True)
    key = step_path(required=True)
    payload = step_path()
    name = name(required=True)


@dataclass(frozen=True)
class SendSignal(KindBlock):
    Rules = SignalRules
    task_keys = ("retry",)
    path_keys = ("key", "payload")

    workflow: str
    key: Path
    name: str
    payload: Path | None = None

    @classmethod
    def from_file(cls, block: Mapping[str, Json]) -> Self:
        payload = Path.parse(block["payload"]) if "payload" in block else None
        return cls(block["workflow"], Path.parse(block["key"]), block["name"], payload)

    def output(self) -> tuple[dict[str, Json], str]:
        return {"runId": {"type": "string"}}, "an object with 'runId'"

    @property
    def work(self) -> object:
        return None  # Each attempt reads the block afresh.
