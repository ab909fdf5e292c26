"""From a valid document to a Workflow.

Nothing is checked here and no plugin is asked, so that a stored version still opens after the
rules have become stricter or a plugin has gone.
"""

from collections.abc import Mapping

from foliot.common.jsontext import Json
from foliot.workflows.kinds.table import BLOCKS
from foliot.workflows.loading.build_trigger import build_trigger
from foliot.workflows.loading.order import predecessors, reversed_graph
from foliot.workflows.loading.written import as_list
from foliot.workflows.model.conditions import OPERATORS, Condition
from foliot.workflows.model.keys import Key
from foliot.workflows.model.params import ParamsSchema
from foliot.workflows.model.paths import Path
from foliot.workflows.model.schedules import Schedule
from foliot.workflows.model.workflow import Concurrency, Limit, Retry, Step, Workflow

_PLAIN_STEP_KEYS = (
    "description",
    "trigger_rule",
    "timeout_seconds",
    "heartbeat_seconds",
    "continue_on_error",
    "max_parallel",
)
_OF_THE_UNDONE = ("for_each", "max_parallel")


def build_workflow(document: Mapping[str, Json]) -> Workflow:
    specs = {name: spec or {} for name, spec in document["steps"].items()}
    undo_of = {spec["undoes"]: name for name, spec in specs.items() if "undoes" in spec}
    after = predecessors(specs, undo_of)
    dependents = reversed_graph(after)
    steps = {
        name: _step(document["id"], name, specs, after[name], dependents[name]) for name in specs
    }
    return Workflow(
        id=document["id"],
        description=document.get("description"),
        steps=steps,
        first_steps=tuple(name for name, step in steps.items() if not step.depends_on),
        undo_of=undo_of,
        timeout_seconds=document.get("timeout_seconds"),
        output=_optional_path(document, "output"),
        has_push_steps=any(step.dispatch == "push" for step in steps.values()),
        params_schema=(
            ParamsSchema(document["params_schema"]) if "params_schema" in document else None
        ),
        key=_optional_path(document, "key"),
        labels={name: Path.parse(text) for name, text in document.get("labels", {}).items()},
        trigger=build_trigger(document["trigger"], document["id"])
        if "trigger" in document
        else None,
        schedule=Schedule(**document["schedule"]) if "schedule" in document else None,
        concurrency=_concurrency(document["concurrency"]) if "concurrency" in document else None,
        document=document,
    )


def _step(
    workflow_id: str, name: str, specs: Mapping[str, Json], after: list[str], dependents: list[str]
) -> Step:
    spec = specs[name]
    if undone := spec.get("undoes"):
        inherited = {key: specs[undone][key] for key in _OF_THE_UNDONE if key in specs[undone]}
        spec = inherited | spec | {"depends_on": undone, "trigger_rule": "all_done"}
    kind = next((kind for kind in BLOCKS if kind in spec), "task")
    block = BLOCKS[kind].from_file(spec[kind]) if kind in BLOCKS else None
    return Step(
        name=name,
        kind=kind,
        depends_on=tuple(as_list(spec.get("depends_on", []))),
        undoes=undone,
        after=tuple(after),
        dependents=tuple(dependents),
        link_waits=tuple(
            each for each in dependents if not block and specs[each].get("wait", {}).get("links")
        ),
        when=tuple(map(_condition, as_list(spec.get("when", [])))),
        retry=_retry(spec.get("retry", {})),
        block=block,
        dispatch=None if block else spec.get("dispatch", "push"),
        signals=block.awaited()
        if block
        else tuple(dict.fromkeys(as_list(spec.get("signals", [])))),
        for_each=_optional_path(spec, "for_each"),
        limit=_limit(spec["limit"], f"{workflow_id}/{name}") if "limit" in spec else None,
        **{key: spec[key] for key in _PLAIN_STEP_KEYS if key in spec},
    )


def _condition(spec: Mapping[str, Json]) -> Condition:
    operator = next(name for name in OPERATORS if name in spec)
    return Condition(Path.parse(spec["path"]), operator, spec[operator])


def _retry(spec: Mapping[str, Json]) -> Retry:
    # The default ceiling must not cut short a first delay that was asked for.
    ceiling = max(Retry.max_delay_ms, spec.get("base_delay_ms", 0))
    return Retry(**{"max_delay_ms": ceiling, **spec})


def _limit(spec: Mapping[str, Json], default_name: str) -> Limit:
    return Limit(**{"name": default_name, **spec, "key": _key(spec)})


def _concurrency(spec: Mapping[str, Json]) -> Concurrency:
    return Concurrency(**{**spec, "key": _key(spec)})


def _key(spec: Mapping[str, Json]) -> Key | None:
    return Key.parse(spec["key"]) if "key" in spec else None


def _optional_path(spec: Mapping[str, Json], key: str) -> Path | None:
    return Path.parse(spec[key]) if key in spec else None
