"""The client's methods, held against the server's own description of its routes."""

import inspect
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import get_args, get_origin, get_type_hints, is_typeddict

import pytest

from foliot_sdk import Client
from foliot_sdk.client.transport import Transport
from tests.sdk.hosting import new_app
from tests.support.process import REPO

PAGING = {"limit", "cursor"}
NOT_TEXT = {"timeout": 1, "wait_seconds": 1, "filter": {}, "items": []}
NOT_TEXT["call"] = {"name": "X", "n": 1}
METHODS = [name for name in dir(Client) if not hasattr(Transport, name) and name[0] != "_"]


class Recorder(Client):
    def request(self, method, path, *, json=None, query=None, **_):
        self.sent = (method.lower(), path, set(json or ()), set(query or ()))
        return defaultdict(list, items=[], nextCursor=None, steps={}, run={"steps": {}})


def request_of(name):
    """With every argument given."""
    client, arguments = Recorder(app="X"), {}
    for parameter in inspect.signature(getattr(client, name)).parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            arguments |= dict.fromkeys(get_type_hints(get_args(parameter.annotation)[0]), "X")
        else:
            arguments[parameter.name] = NOT_TEXT.get(parameter.name, "X")
    if isinstance(result := getattr(client, name)(**arguments), Iterator):
        list(result)
    return client.sent


@pytest.fixture(scope="module")
def document(sdk_server):
    return new_app(sdk_server).get_openapi()


@pytest.fixture(scope="module")
def operations(document):
    return {
        (method, re.sub(r"\{\w+\}", "X", path)): operation
        for path, item in document["paths"].items()
        for method, operation in item.items()
        if method != "parameters" and path != "/metrics"  # That one is for Prometheus.
    }


def properties(document, schema):
    name = schema.get("$ref", "").rpartition("/")[2]
    return (document["components"]["schemas"][name] if name else schema).get("properties", {})


def json_members(document, part):
    return properties(document, part["content"]["application/json"]["schema"]) if part else {}


def test_every_route_has_a_method(operations):
    assert sorted(request_of(name)[:2] for name in METHODS) == sorted(operations)


def test_every_method_is_in_the_docs():
    page = (REPO / "docs/reference/sdk.md").read_text()
    assert [name for name in METHODS if not re.search(rf"`{name}\b", page)] == []


@pytest.mark.parametrize("name", METHODS)
def test_a_method_takes_and_returns_what_its_route_does(name, document, operations):
    method, path, body, query = request_of(name)
    operation = operations[method, path]
    parameters = {p["name"] for p in operation.get("parameters", []) if p["in"] == "query"}
    assert query == parameters - PAGING - body  # What may go in either place goes in the body.
    assert body == set(json_members(document, operation.get("requestBody")))

    returned = get_type_hints(getattr(Client, name))["return"]
    success = operation["responses"][min(operation["responses"])]
    reply = json_members(document, success if "content" in success else None)
    if get_origin(returned) is Iterator or name == "complete_tasks":
        returned, reply = get_args(returned)[0], properties(document, reply["items"]["items"])
    if is_typeddict(returned):
        assert set(get_type_hints(returned)) == set(reply)
