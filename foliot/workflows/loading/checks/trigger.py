"""The rules of a trigger that depend on its auth mode, or on how a value was spelled."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from marshmallow import ValidationError

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.plugin import AuthMode
from foliot.workflows.loading.faults import Fault, Location
from foliot.workflows.loading.fields import check_header_name
from foliot.workflows.loading.tree import Node
from foliot.workflows.loading.wording import as_written, not_one_of, schema_faults
from foliot.workflows.loading.written import as_map, items_at, segments_of
from foliot.workflows.model.display import one_line
from foliot.workflows.model.trigger import CREDENTIAL_HEADERS
from foliot.workflows.model.workflow import Workflow

_AUTH = ("trigger", "auth")
SECRET_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]{0,127}")
# Many secrets are valid variable names too: Stripe's, or a long run of letters and digits.
_LIKE_A_SECRET = re.compile(r"whsec_[A-Za-z0-9]{16}|(?=[A-Za-z]{0,23}[0-9])[A-Za-z0-9]{24}")


def trigger_faults(root: Node, auth_modes: Mapping[str, AuthMode]) -> list[Fault]:
    trigger = as_map(root.value.get("trigger"))
    auth = as_map(trigger.get("auth"))
    faults, proof_headers = _check_auth(auth, auth_modes)
    mode = auth_modes.get(str(auth.get("mode")))
    for at, segments in _paths_read(trigger):
        match segments:
            case ("headers", header) if header in CREDENTIAL_HEADERS or header in proof_headers:
                problem = f"cannot read the header {quoted(header)}"
                advice = "It is dropped once the request has been verified."
                faults.append(Fault(at, problem, advice))
            case ("claims", *_) if mode and not mode.gives_claims:
                problem = "must start with 'body.' or 'headers.'"
                faults.append(Fault(at, problem, f"Mode '{mode.name}' gives no claims.", True))
    return [*faults, *_respelled_numbers(trigger, root), *_unknown_labels(trigger, root.value)]


def _check_auth(
    auth: dict[str, Json], auth_modes: Mapping[str, AuthMode]
) -> tuple[list[Fault], set[str]]:
    """The faults under `auth`, and the headers that hold the mode's proof."""
    if "mode" not in auth:
        return [], set()
    options = dict(auth)
    name = options.pop("mode")
    if not isinstance(name, str) or name not in auth_modes:
        return [not_one_of((*_AUTH, "mode"), name, sorted(auth_modes))], set()
    # Replaced before the mode sees them, since its messages might quote the value.
    pasted = [key for key, value in options.items() if _is_not_a_variable(key, value)]
    options.update(dict.fromkeys(pasted, "SECRET"))
    try:
        faults, proof_headers = _ask_mode(auth_modes[name], options)
    except Exception as error:
        problem = f"the plugin for mode {quoted(name)} failed with {type(error).__name__}"
        faults, proof_headers = [Fault(_AUTH, problem)], set()
    judged = {fault.location for fault in faults}
    faults += [fault for fault in _header_name_faults(options) if fault.location not in judged]
    for key in pasted:
        problem = "must be the name of a variable, such as WEBHOOK_SECRET"
        advice = "Write the bare name, with no $, and keep the secret itself out of the file."
        faults.append(Fault((*_AUTH, key), problem, advice, predicate=True))
    return faults, proof_headers


def _is_not_a_variable(key: str, value: Json) -> bool:
    if not key.endswith("_from"):
        return False
    if not isinstance(value, str):
        return type(value) in (int, float)
    return not SECRET_NAME.fullmatch(value) or bool(_LIKE_A_SECRET.search(value))


def _ask_mode(mode: AuthMode, options: dict[str, Json]) -> tuple[list[Fault], set[str]]:
    schema = mode.Config()
    try:
        config: dict[str, Any] = schema.load(options)
    except ValidationError as error:
        return list(schema_faults(schema, options, error.messages, _AUTH)), set()
    return [], {header.lower() for header in mode.proof_headers(config)}


def _header_name_faults(options: dict[str, Json]) -> Iterator[Fault]:
    for key, value in options.items():
        if key.rpartition("_")[2] == "header" and isinstance(value, str):
            try:
                check_header_name(value)
            except ValidationError as error:
                yield as_written((*_AUTH, key), error.args[0])


def follow_ups_of(trigger: dict[str, Json]) -> Iterator[tuple[Location, dict[str, Json]]]:
    found = items_at(trigger.get("follow_ups", []), ("trigger", "follow_ups"))
    yield from ((at, as_map(follow_up)) for at, follow_up in found)


def filter_conditions(
    owner: dict[str, Json], at: Location
) -> Iterator[tuple[Location, dict[str, Json]]]:
    """Of the trigger or the follow-up that lies at `at`."""
    block, at = as_map(owner.get("filter")), (*at, "filter")
    found = items_at(block["all"], (*at, "all")) if "all" in block else [(at, block)]
    yield from ((place, as_map(condition)) for place, condition in found)


def _every_condition(trigger: dict[str, Json]) -> Iterator[tuple[Location, dict[str, Json]]]:
    for at, owner in [(("trigger",), trigger), *follow_ups_of(trigger)]:
        yield from filter_conditions(owner, at)


def _paths_read(trigger: dict[str, Json]) -> Iterator[tuple[Location, tuple[str, ...]]]:
    paths: dict[Location, Json] = {
        ("trigger", "params_map", name): path
        for name, path in as_map(trigger.get("params_map")).items()
    }
    paths["trigger", "dedup", "id_from"] = as_map(trigger.get("dedup")).get("id_from")
    for at, follow_up in follow_ups_of(trigger):
        paths[(*at, "payload")] = follow_up.get("payload")
        paths |= {
            (*at, "match", name): path for name, path in as_map(follow_up.get("match")).items()
        }
    for at, condition in _every_condition(trigger):
        paths[(*at, "path")] = condition.get("path")
        if isinstance(condition.get("header"), str):
            yield (*at, "header"), ("headers", condition["header"].lower())
    yield from ((at, segments_of(path)) for at, path in paths.items())


def _unknown_labels(trigger: dict[str, Json], document: dict[str, Json]) -> Iterator[Fault]:
    known = as_map(document.get("labels"))
    for at, follow_up in follow_ups_of(trigger):
        for name in as_map(follow_up.get("match")).keys() - known.keys():
            problem = f"the workflow has no label {quoted(name)}"
            advice = "Add it under 'labels', with the path of its parameter."
            yield Fault((*at, "match"), problem, advice, name=name, known=known)


def unawaited_signals(workflow: Workflow) -> Iterator[Fault]:
    """Judged on the built workflow, whose steps know what they wait for."""
    awaited = {name for step in workflow.steps.values() for name in step.signals}
    for at, follow_up in follow_ups_of(as_map(workflow.document.get("trigger"))):
        if (signal := follow_up.get("signal")) and signal not in awaited:
            advice = "Add a wait for it, or list it under a step's 'signals'."
            problem = f"no step waits for {quoted(signal)}"
            yield Fault((*at, "signal"), problem, advice, name=signal, known=awaited)


def _respelled_numbers(trigger: dict[str, Json], root: Node) -> Iterator[Fault]:
    """Filters compare text, so an unquoted `007` or `1.10` would silently look for another."""
    for place, condition in _every_condition(trigger):
        for at, value in items_at(condition.get("value"), (*place, "value")):
            written = root.find(at).text
            if type(value) in (int, float) and (read := jsontext.dump(value)) != written:
                problem = f"{one_line(written)} would be compared as {one_line(read)}"
                yield Fault(at, problem, f"Put it in quotes, or write {one_line(read)}.")
