"""What the loader asks of a kind of step. `workflows.kinds` has one for each kind but the task."""

from collections.abc import Mapping
from typing import ClassVar, Self

from marshmallow import Schema

from foliot.common.jsontext import Json


class KindBlock:
    """The map under a key such as `sleep`, which makes a step one of that kind."""

    Rules: ClassVar[type[Schema]]
    task_keys: ClassVar[tuple[str, ...]] = ()
    """Those keys of a task that a step of this kind may have too."""
    path_keys: ClassVar[tuple[str, ...]] = ()
    """Its own keys that hold a path, or a map of paths."""

    @classmethod
    def from_file(cls, block: Mapping[str, Json]) -> Self:
        """`block` has passed the rules."""
        raise NotImplementedError

    def output(self) -> tuple[dict[str, Json] | None, str]:
        """A JSON Schema for each member of its output, or None if that is null; and it in words."""
        raise NotImplementedError

    def awaited(self) -> tuple[str, ...]:
        """The signals that it waits for."""
        return ()

    @property
    def work(self) -> object:
        """If this differs in another version, an open step starts afresh on moving there."""
        return self
