"""What a step's paths can read. Stored JSON is parsed only when a path leads into it."""

from foliot import jsontext
from foliot.engine.run import Run
from foliot.jsontext import Json
from foliot.store.records import StepRecord
from foliot.workflows.paths import Path


def root_for(run: Run, path: Path) -> dict[str, Json]:
    if path.segments[0] == "params":
        return {"params": jsontext.load(run.params)}
    if path.segments[0] == "state":
        return {"state": jsontext.load(run.record.state)}
    step = run.step(str(path.segments[1]))
    if path.segments[2] == "status":
        seen = {"status": "completed" if step.skip_cause == "by_hand" else step.status}
    else:
        seen = {"output": jsontext.load(run.output(step))}
    return {"steps": {step.name: seen}}


def read(run: Run, path: Path, step: StepRecord | None = None) -> Json:
    """`step` is needed where the path may start with `item`."""
    if step is not None and path.segments[0] == "item":
        return path.resolve({"item": jsontext.load(run.input(step.name, step.item))})
    return path.resolve(root_for(run, path))


def as_key(value: Json) -> str | None:
    """A key is text, so that `102` and `"102"` name the same order."""
    if isinstance(value, str):
        return value or None
    return jsontext.dump(value) if isinstance(value, int | float) else None
