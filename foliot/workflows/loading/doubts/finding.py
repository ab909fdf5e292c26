"""What a valid file says but cannot mean. A doubt is a warning, and never stops it loading."""

from collections.abc import Iterator

from foliot.workflows.loading.doubts.path_doubts import Paths
from foliot.workflows.loading.doubts.schema_doubts import schema_doubts
from foliot.workflows.loading.doubts.step_doubts import step_doubts
from foliot.workflows.loading.doubts.trigger_doubts import trigger_doubts
from foliot.workflows.loading.faults import Fault, Location
from foliot.workflows.loading.written import items_at
from foliot.workflows.model.paths import Path
from foliot.workflows.model.workflow import Workflow

_QUEUE_KEY = ("concurrency", "key")


def doubts(workflow: Workflow) -> Iterator[Fault]:
    document, paths = workflow.document, Paths(workflow)
    keys: dict[Location, Path | None] = {
        ("key",): workflow.key,
        **{
            at: Path.parse(text)
            for at, text in items_at(document.get("concurrency", {}).get("key", []), _QUEUE_KEY)
        },
        **{("labels", name): path for name, path in workflow.labels.items()},
    }
    for at, path in keys.items():
        if path and (doubt := paths.doubt(at, path)):
            yield doubt
    if workflow.trigger:
        yield from trigger_doubts(workflow.trigger, document["trigger"], paths.params)
    for name, step in workflow.steps.items():
        yield from step_doubts(step, document["steps"][name] or {}, paths)
    yield from schema_doubts(document.get("params_schema"), paths.params)
