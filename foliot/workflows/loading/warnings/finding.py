"""All the warnings about one workflow."""

from collections.abc import Iterator

from foliot.workflows.loading.faults import Fault, Location
from foliot.workflows.loading.warnings.paths import Paths
from foliot.workflows.loading.warnings.schemas import schema_warnings
from foliot.workflows.loading.warnings.steps import step_warnings
from foliot.workflows.loading.warnings.triggers import trigger_warnings
from foliot.workflows.loading.written import items_at
from foliot.workflows.model.paths import Path
from foliot.workflows.model.workflow import Workflow

_QUEUE_KEY = ("concurrency", "key")


def find_warnings(workflow: Workflow) -> Iterator[Fault]:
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
        if path and (warning := paths.warning(at, path)):
            yield warning
    if workflow.trigger:
        yield from trigger_warnings(workflow.trigger, document["trigger"], paths.params)
    for name, step in workflow.steps.items():
        yield from step_warnings(step, document["steps"][name] or {}, paths)
    yield from schema_warnings(document.get("params_schema"), paths.params)
