"""What a step's paths can read. Stored JSON is split along a path, and the rest stays text."""

from collections.abc import Iterable
from contextlib import suppress

from foliot.common import jsonparts, jsontext
from foliot.common.jsonparts import Members, Part
from foliot.common.jsontext import Json
from foliot.engine.run.run import Run
from foliot.engine.values import payloads
from foliot.store.runs.records import StepRecord
from foliot.workflows.model.conditions import Condition
from foliot.workflows.model.paths import MISSING, Missing, Path

Segments = tuple[str, ...]

MAX_EFFORT = 192 * 1024 * 1024
"""For one step's paths. Each level of a path goes through the whole of the value at that level."""

_EFFORT_OF_A_MEMBER = 40


def source_of(path: Path) -> Segments:
    """The start of a path, which names one stored value, such as `steps.a.output`."""
    return path.segments[: 3 if path.segments[0] == "steps" else 1]


def require_readable(run: Run, paths: Iterable[Path]) -> None:
    sources = {source_of(path) for path in paths}
    size = sum(run.step(source[1]).output_bytes for source in sources if source[2:] == ("output",))
    payloads.require_within(size, payloads.MAX_INPUT_BYTES, "the outputs that its paths read are")


class Scope:
    """For the paths of one step or item. It keeps what it has read, so it should not live long."""

    def __init__(
        self, run: Run, step: StepRecord | None = None, state_version: int | None = None
    ) -> None:
        """`step` is needed where a path may start with `item`."""
        self._run = run
        self._step = step
        self._state_version = state_version
        self._sources: dict[Segments, Part] = {}
        self._last_split: dict[int, tuple[Segments, Members | None]] = {}
        """By depth. Paths mostly share their start, and all splits together could be huge."""
        self._effort = 0

    def assume(self, source: Segments, text: str) -> None:
        """Read this in place of a stored value."""
        self._sources[source] = jsonparts.part_of(text)

    def part(self, path: Path) -> Part | Missing:
        source = source_of(path)
        found: Part | Missing = self._source(source)
        for depth in range(len(source), len(path.segments)):
            way = path.segments[:depth]
            if depth not in self._last_split or self._last_split[depth][0] != way:
                self._last_split[depth] = way, None if found is MISSING else self._split(found)
            found = Path("", (path.segments[depth],)).resolve(self._last_split[depth][1])
        return found

    def scalar(self, path: Path) -> Json | Missing:
        """The value, but that an object or a list comes back empty."""
        part = self.part(path)
        return MISSING if part is MISSING else jsonparts.outline(part)

    def holds(self, condition: Condition) -> bool:
        part = self.part(condition.path)
        if part is MISSING:
            return condition.holds_for(MISSING)
        if jsonparts.is_container(part) and not condition.may_equal(len(part)):
            return condition.holds_for(object())  # Something that is there, and equals nothing.
        self._spend(len(part))
        return condition.holds_for(jsontext.load(jsonparts.text_of(part)))

    def elements(self, path: Path) -> Members | Missing | None:
        part = self.part(path)
        return MISSING if part is MISSING else self._split(part)

    def source_without_list(self, path: Path) -> str:
        """The parameters, state or output that a path starts in, without the list at its end."""
        source, part = source_of(path), self.part(path)
        if part is MISSING or jsonparts.outline(part) != []:
            return jsonparts.text_of(self._source(source))
        inner: Json = MISSING
        for depth in reversed(range(len(source), len(path.segments))):
            members, key = self._last_split[depth][1], path.segments[depth]
            assert members is not None
            outer: Json = members.copy()
            if isinstance(outer, list):
                outer[int(key)] = None if inner is MISSING else inner
            elif inner is MISSING:
                del outer[key]
            else:
                outer[key] = inner
            inner = outer
        return "null" if inner is MISSING else jsonparts.encode(inner).decode()

    def _split(self, part: Part) -> Members | None:
        members = jsonparts.split(part)
        self._spend(len(part) + _EFFORT_OF_A_MEMBER * len(members or ()))
        return members

    def _spend(self, effort: int) -> None:
        self._run.effort += effort
        self._effort += effort
        if self._effort > MAX_EFFORT:
            raise payloads.TooLarge(
                f"its paths would go through over {MAX_EFFORT // 1024**2} MiB of JSON, which is "
                "the limit; have a step return the values that they need"
            )

    def _source(self, source: Segments) -> Part:
        if source not in self._sources:
            self._sources[source] = jsonparts.part_of(self._text(source))
        return self._sources[source]

    def _text(self, source: Segments) -> str:
        run = self._run
        if source[0] == "item":
            assert self._step is not None
            return run.input(self._step.name, self._step.item)
        if source[0] != "steps":
            return run.params if source[0] == "params" else run.source.state(self._state_version)
        is_undo = self._step is not None and run.spec(self._step).undoes == source[1]
        # An item's undo reads that item, and not the list of all.
        step = run.undone_by(self._step) if self._step and is_undo else run.step(source[1])
        if source[2] == "status":
            return jsontext.dump("completed" if step.skip_cause == "by_hand" else step.status)
        return run.output(step)


def as_key(value: Json) -> str | None:
    """A key is text, so that `102` and `"102"` name the same order."""
    if isinstance(value, str):
        return value or None
    return jsontext.dump(value) if isinstance(value, int | float) else None


def scalar_in(params: str, path: Path) -> Json | Missing:
    """As `Scope.scalar`, for a path under `params` of a run that does not exist yet."""
    found: Part | Missing = jsonparts.part_of(params)
    for segment in path.segments[1:]:
        found = Path("", (segment,)).resolve(None if found is MISSING else jsonparts.split(found))
    return MISSING if found is MISSING else jsonparts.outline(found)


def labels_of(run: Run) -> dict[str, str]:
    """Of a run that is starting. Each is text, as a key is, and is left out if it has no value."""
    paths = run.workflow.labels
    if not paths:
        return {}
    scope, found = Scope(run), {}
    for name, path in paths.items():
        # As for a key. To refuse the start would fail every workflow at a shared address.
        with suppress(payloads.TooLarge):
            if text := as_key(scope.scalar(path)):
                found[name] = text
    return found
