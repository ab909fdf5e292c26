"""From a valid `trigger` block to a Trigger. As in `build`, nothing is checked here."""

from collections.abc import Mapping

from foliot.common.jsontext import Json
from foliot.workflows.loading.written import as_list
from foliot.workflows.model.filters import FilterCondition, comparable_text
from foliot.workflows.model.paths import Path
from foliot.workflows.model.trigger import Dedup, Trigger


def build_trigger(spec: Mapping[str, Json], workflow_id: str) -> Trigger:
    block = spec.get("filter", {"all": []})
    dedup = spec.get("dedup")
    return Trigger(
        path=spec.get("path", f"/{workflow_id}"),
        auth_mode=spec["auth"]["mode"],
        auth_options={key: value for key, value in spec["auth"].items() if key != "mode"},
        filter=tuple(map(_filter_condition, block.get("all", [block]))),
        dedup=Dedup(**{**dedup, "id_from": Path.parse(dedup["id_from"])}) if dedup else None,
        params_map=_paths(spec.get("params_map", {})),
    )


def _filter_condition(spec: Mapping[str, Json]) -> FilterCondition:
    path = Path.header(spec["header"]) if "header" in spec else Path.parse(spec["path"])
    return FilterCondition(path, tuple(map(comparable_text, as_list(spec["value"]))))


def _paths(spec: Mapping[str, str]) -> dict[str, Path]:
    return {name: Path.parse(text) for name, text in spec.items()}
