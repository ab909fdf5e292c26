"""The key `wait`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, Self

from foliot.common.jsontext import Json
from foliot.workflows.loading.fields import Block, Typed, choice, name, one_or_many, refuse, seconds
from foliot.workflows.loading.written import as_list
from foliot.workflows.model.kind_block import KindBlock


class WaitRules(Block):
    signal = one_or_many(name(), required=True)
    fail_on = one_or_many(name())
    timeout_seconds = seconds()
    on_timeout = choice("fail", "continue")
    links = Typed("boolean")

    def check(self, block: dict[str, Json]) -> None:
        if block.get("on_timeout") == "continue" and "timeout_seconds" not in block:
            refuse("must have 'timeout_seconds' for 'on_timeout' to apply")


@dataclass(frozen=True)
class Wait(KindBlock):
    Rules = WaitRules

    signals: tuple[str, ...]
    """Every name that ends the wait, those of `fail_on` included."""
    fail_on: tuple[str, ...] = ()
    timeout_seconds: float | None = None
    on_timeout: Literal["fail", "continue"] = "fail"

    @classmethod
    def from_file(cls, block: Mapping[str, Json]) -> Self:
        fail_on = as_list(block.get("fail_on", []))
        return cls(
            signals=tuple(dict.fromkeys([*as_list(block["signal"]), *fail_on])),
            fail_on=tuple(fail_on),
            timeout_seconds=block.get("timeout_seconds"),
            on_timeout=block.get("on_timeout", cls.on_timeout),
        )

    def output(self) -> tuple[dict[str, Json], str]:
        members = {"signal": {"enum": [*self.signals, None]}, "payload": True}
        return members, "an object with 'signal' and 'payload'"

    def awaited(self) -> tuple[str, ...]:
        return self.signals
