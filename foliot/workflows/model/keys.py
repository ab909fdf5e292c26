"""The key of a limit or of a concurrency rule: one path, or several that count together."""

from dataclasses import dataclass, field

from foliot.workflows.model.paths import Path

MAX_KEY_PATHS = 8


@dataclass(frozen=True)
class Key:
    """Two keys are equal if they read the same values, however they are spelt."""

    paths: tuple[Path, ...] = field(compare=False)
    segments: tuple[tuple[str, ...], ...]

    @classmethod
    def parse(cls, written: str | list[str]) -> "Key":
        paths = tuple(map(Path.parse, [written] if isinstance(written, str) else written))
        return cls(paths, tuple(path.segments for path in paths))
