"""From a valid `trigger` block to a Trigger. As in `build`, nothing is checked here."""

from collections.abc import Mapping
from dataclasses import replace

from foliot.common.jsontext import Json
from foliot.plugin import Reply
from foliot.workflows.loading.written import as_list
from foliot.workflows.model.filters import FilterCondition, comparable_text
from foliot.workflows.model.paths import Path
from foliot.workflows.model.trigger import Dedup, FollowUp, Manners, Trigger


def build_trigger(spec: Mapping[str, Json], workflow_id: str) -> Trigger:
    dedup = spec.get("dedup")
    return Trigger(
        path=spec.get("path", f"/{workflow_id}"),
        shared=spec.get("shared", False),
        auth_mode=spec["auth"]["mode"],
        auth_options={key: value for key, value in spec["auth"].items() if key != "mode"},
        manners=Manners(
            _reply(spec["reply"]) if "reply" in spec else None,
            spec.get("refusal_status"),
            frozenset(map(str.lower, as_list(spec.get("media_types", [])))),
            spec.get("url_check"),
        ),
        filter=_filter(spec.get("filter", {"all": []})),
        dedup=Dedup(**{**dedup, "id_from": Path.parse(dedup["id_from"])}) if dedup else None,
        params_map=_paths(spec.get("params_map", {})),
        follow_ups=tuple(map(_follow_up, as_list(spec.get("follow_ups", [])))),
    )


def _reply(spec: Mapping[str, Json]) -> Reply:
    body, status = spec.get("body", ""), spec.get("status", 200)
    reply = Reply(body.encode(), status) if isinstance(body, str) else Reply.json(body, status)
    return replace(reply, content_type=spec.get("content_type", reply.content_type))


def _follow_up(spec: Mapping[str, Json]) -> FollowUp:
    return FollowUp(
        filter=_filter(spec["filter"]),
        match=_paths(spec["match"]),
        signal=spec.get("signal"),
        payload=Path.parse(spec["payload"]) if "payload" in spec else None,
        keep_minutes=spec.get("keep_minutes", 0),
    )


def _filter(block: Mapping[str, Json]) -> tuple[FilterCondition, ...]:
    return tuple(map(_filter_condition, block.get("all", [block])))


def _filter_condition(spec: Mapping[str, Json]) -> FilterCondition:
    path = Path.header(spec["header"]) if "header" in spec else Path.parse(spec["path"])
    return FilterCondition(path, tuple(map(comparable_text, as_list(spec["value"]))))


def _paths(spec: Mapping[str, str]) -> dict[str, Path]:
    return {name: Path.parse(text) for name, text in spec.items()}
