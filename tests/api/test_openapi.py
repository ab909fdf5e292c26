"""The OpenAPI document and the table of routes, against what the server really does."""

import json
import re
import subprocess
from contextlib import closing

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from tests.access.clerk import Clerk
from tests.access.expectations import ROUTES, body_for
from tests.access.scene import Scene, routes_of, variables_of
from tests.access.teams import Team
from tests.support.databases import new_database
from tests.support.forms import short_form_on
from tests.support.local import Local
from tests.support.process import REPO, foliot

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
EXAMPLES = {"short": 3, "long": 10}


@pytest.fixture(scope="module")
def clerk():
    with Clerk() as clerk:
        yield clerk


@pytest.fixture(scope="module")
def team(make_database, clerk):
    """In this process nothing is pushed, so no generated handler URL is connected to."""
    with make_database() as database, closing(Local(database | clerk.environ)) as local:
        yield Team(local, clerk)


@pytest.fixture(scope="module")
def described(tmp_path_factory, clerk):
    """The document, and the routes of the server that gave it."""
    with (
        new_database(tmp_path_factory.mktemp("described")) as database,
        closing(Local(database | clerk.environ)) as local,
    ):
        return local.get("/openapi.json").expect(200), routes_of(local.flask)


@pytest.fixture(scope="module")
def operations(described):
    return {
        f"{method.upper()} {path}": operation
        for path, item in described[0]["paths"].items()
        for method, operation in item.items()
        if method != "parameters"
    }


def test_the_document_is_valid_and_has_every_route(described, operations):
    document, routes = described
    assert document["openapi"] == "3.1.0"
    schemathesis.openapi.from_dict(document).validate()
    assert set(operations) == routes
    assert len({operation["operationId"] for operation in operations.values()}) == len(routes)
    used = set(re.findall(r"#/components/schemas/(\w+)", json.dumps(document)))
    assert used == set(document["components"]["schemas"])


def test_each_operation_says_what_a_client_needs(described, operations):
    for route, operation in operations.items():
        is_open = route in ("GET /health", "GET /metrics", "POST /webhooks/clerk")
        assert operation["security"] == ([] if is_open else [{"bearer": []}]), route
        assert operation["summary"], route
        parameters = described[0]["paths"][route.split()[1]].get("parameters", [])
        assert [parameter["name"] for parameter in parameters] == variables_of(route)
        failures = {s: r for s, r in operation["responses"].items() if not s.startswith("2")}
        assert not {"422", "default"} & set(failures), route
        assert ("401" in failures, "503" in failures) == (not is_open, True), route
        for response in failures.values():
            assert response["content"]["application/json"]["schema"]["$ref"].endswith("/Problem")
    upload = operations["PUT /apps/{appId}/workflows/{workflowId}"]
    assert set(upload["requestBody"]["content"]) == {"application/json", "application/yaml"}
    assert {"400", "403", "404", "413"} <= set(upload["responses"])


def test_the_command_prints_the_same_and_makes_no_database(described, clerk, tmp_path):
    done = subprocess.run(foliot("openapi"), cwd=tmp_path, env=clerk.environ, capture_output=True)
    assert (json.loads(done.stdout), done.stderr) == (described[0], b"")
    assert list(tmp_path.iterdir()) == []


def test_the_manual_lists_every_route_with_who_may_call_it(operations):
    page = (REPO / "docs/reference/api.md").read_text()
    listed = dict(re.findall(r"^\| `([A-Z]+ /.*?)` \| (.*?) \|", page, re.MULTILINE))
    assert {route: f"Who may call: {who}." for route, who in listed.items()} == {
        route: operation["description"] for route, operation in operations.items()
    }


@pytest.fixture(scope="module")
def schema(team):
    document = team.foliot.get("/openapi.json").expect(200)
    loaded = schemathesis.openapi.from_dict(document)
    loaded.app = team.foliot.flask
    return loaded


@short_form_on("postgres")
@pytest.mark.parametrize("route", ROUTES)
def test_replies_keep_to_the_document(schema, team, route, monkeypatch, request):
    # A generated waitSeconds would only slow the test.
    monkeypatch.setattr("foliot.api.base.waiting.LongPoll.wait", lambda poll: False)
    (method, path), scene = route.split(), Scene(team)
    operation = schema[path][method]
    allowed, _, success = ROUTES[route]
    token = team.foliot.token if "operator token" in allowed else team.owner.token
    real_ids = {variable: scene.value(variable) for variable in variables_of(route)}
    if method == "GET":
        # So that lists have something in them.
        assert all(map(scene.value, ("name", "taskId", "jobId", "deliveryId", "invitationId")))

    def check(case):
        return case.call_and_validate(headers={"Authorization": f"Bearer {token}"}, checks=CHECKS)

    body = body_for(route, scene)
    known_good = {} if body is None else {"body": body, "media_type": "application/json"}
    assert check(operation.Case(path_parameters=real_ids, **known_good)).status_code == success

    modes = [operation.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode]

    @given(st.one_of(modes), st.sampled_from([None, None, None, *real_ids]))
    @settings(
        max_examples=EXAMPLES["long" if request.config.getoption("long") else "short"],
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    def generated(case, left_as_generated):
        case.path_parameters |= {k: v for k, v in real_ids.items() if k != left_as_generated}
        check(case)

    generated()
