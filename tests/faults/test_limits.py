"""Each limit at its real size, on a server whose memory is capped: just under it, and far over."""

import itertools
import json
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from tests.faults.capped import MIB, capped_server
from tests.support.databases import OPERATOR_TOKEN
from tests.support.forms import short_form_on
from tests.support.process import write_workflow
from tests.support.raw import chunk, chunked_head, head, json_of_size

pytestmark = short_form_on("sqlite")

_names = (f"app{number}" for number in itertools.count())
PULL = {"dispatch": "pull"}


@pytest.fixture(scope="module")
def server(make_database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("server")
    file = write_workflow(folder / "open.yaml")
    with make_database() as database, capped_server(folder, database, file) as server:
        yield server


@pytest.fixture
def app(server, handler):
    yield server.new_app(next(_names), handler.url)
    server.process.hang_up()


def text_of_size(size):
    """As JSON, with its quotes."""
    return "x" * (size - 2)


def dense(size):
    """The JSON that takes the most memory for its size, once it is parsed."""
    return b'{"pad":[' + b"[]," * ((size - 12) // 3) + b"[]]}"


def nested(depth):
    return b'{"a":' * (depth - 1) + b"{}" + b"}" * (depth - 1)


def assert_refused(answer, status, limit):
    assert (answer.status, str(limit) in answer.body.decode()) == (status, True), answer.body


def assert_failed(run, error_class, limit):
    error = run["error"]
    assert (error["class"], str(limit) in error["message"]) == (error_class, True), error


def end_of(app, run_id):
    """For a run that may outlast one long poll."""
    while (run := app.get(f"/runs/{run_id}?waitSeconds=30").expect(200))["status"] == "running":
        pass
    return run


def test_a_request_body(server, app):
    app.register({"work": PULL})
    server.deliver("/open", dense(MIB)).expect(202)
    server.deliver("/open", json_of_size(MIB)).expect(202)
    app.start({"pad": text_of_size(MIB - 100)})

    for path in ("/open", f"{app.prefix}/runs"):
        token = {"Authorization": f"Bearer {OPERATOR_TOKEN}"}
        assert_refused(server.process.ask(head(path, Content_Length=10**12, **token)), 413, MIB)
        wire, piece = server.process.connect().send(chunked_head(path, **token)), chunk(bytes(MIB))
        with suppress(OSError):
            for _ in range(300):
                wire.send(piece)
        assert_refused(wire.answer(), 413, MIB)


def test_an_output(app, handler):
    handler.respond = lambda task: {"output": text_of_size(task["params"]["size"])}
    app.register({"work": None})
    assert len(app.ended(app.start({"size": MIB}))["steps"]["work"]["output"]) == MIB - 2
    assert_failed(app.ended(app.start({"size": 30 * MIB})), "output_too_large", MIB)


def test_a_runs_state(app, handler):
    handler.respond = lambda task: {"state": {task["item"]: text_of_size(MIB - 6)}}
    app.register({"work": {"for_each": "params.keys", "max_parallel": 1}})
    assert app.ended(app.start({"keys": ["a"]}))["status"] == "completed"
    run = app.ended(app.start({"keys": list("abcde")}))
    assert_failed(run, "output_too_large", MIB)
    assert list(run["state"]) == ["a"]


def test_the_outputs_of_a_fan(app, handler, is_long):
    handler.respond = lambda task: {"output": text_of_size(MIB)}
    app.register({"work": {"for_each": "params.list"}})
    run = app.ended(app.start({"list": [0] * (400 if is_long else 32)}))
    assert_failed(run, "output_too_large", 16 * MIB)
    assert len(list(filter(None, run["steps"]["work"]["output"]))) == 16


def test_deliveries_at_once(serve, tmp_path):
    # On a busy machine the first would time out while the last are still connecting.
    server = serve(write_workflow(tmp_path / "open.yaml"), "--body-timeout-ms", 100_000)

    def begin():
        return server.process.connect().send(head(Content_Length=2, Expect="100-continue"))

    admitted = [begin() for _ in range(256)]
    assert {wire.answer().status for wire in admitted} == {100}
    assert {begin().answer().json["error"] for _ in range(256)} == {"busy"}
    for wire in admitted:
        wire.send(b"{}")
    assert {wire.answer().status for wire in admitted} == {202}


def test_many_large_deliveries_at_once(server, app):
    body = dense(MIB)
    wires = [server.process.connect().send(head(Content_Length=len(body))) for _ in range(16)]
    for part in (body[:-1], body[-1:]):
        for wire in wires:
            wire.send(part)
    assert {wire.answer().status for wire in wires} == {202}


@pytest.mark.long
def test_the_time_for_a_body(server, app):
    prompt, stalled = (server.process.connect().send(head(Content_Length=2)) for _ in range(2))
    assert not prompt.has_input(timeout=3)
    assert prompt.send(b"{}").answer().status == 202
    assert_refused(stalled.answer(), 408, 5000)


def test_nesting(server, app, handler):
    handler.respond = lambda task: (200, b'{"output":%b}' % nested(task["params"]["depth"] - 1), {})
    app.register({"work": None})
    server.deliver("/open", nested(100)).expect(202)
    assert app.ended(app.start({"depth": 100}))["status"] == "completed"

    assert server.deliver("/open", nested(150_000)).expect(400) == {"error": "invalid_json"}
    assert_refused(app.post("/runs", nested(150_000)), 400, 100)
    assert_failed(app.ended(app.start({"depth": 150_000})), "invalid_response", 100)


def test_a_workflow_file(app):
    def put(size):
        text = "id: flow\nsteps: { work: }\n#".ljust(size, "x")
        return app.put("/workflows/flow", text.encode(), {"Content-Type": "application/yaml"})

    put(256 * 1024).expect(201)
    assert_refused(put(MIB), 400, "256 KiB")
    assert_refused(put(4 * MIB), 413, "256 KiB")


def test_the_steps_of_a_workflow(app):
    def steps(count):
        return {f"s{number}": {"sleep": {"seconds": 0}} for number in range(count)}

    app.register(steps(1000))
    assert app.ended(app.start())["status"] == "completed"
    too_many = {"id": "flow", "steps": dict.fromkeys(steps(5000))}
    assert_refused(app.put("/workflows/flow", too_many), 400, 1000)


def test_the_items_of_a_fan(app):
    app.register({"work": {"for_each": "params.list", **PULL}})
    assert app.run(app.start({"list": [0] * 10_000}))["steps"]["work"]["items"]["total"] == 10_000
    assert_failed(app.run(app.start({"list": [0] * 300_000})), "invalid_input", 10_000)


def test_the_depth_of_children(app):
    app.register({"again": {"workflow": {"id": "flow"}}})
    assert_failed(app.ended(app.start()), "child_failed", "10 deep")
    assert len(app.items("/runs")) == 11


@pytest.mark.long
def test_the_descendants_of_a_run(app):
    def fan_of(child):
        call = {"id": child, "params_map": {"list": "params.list"}}
        return {"each": {"for_each": "params.list", "workflow": call}}

    app.register({"nap": {"sleep": {"seconds": 0}}}, "leaf")
    app.register(fan_of("leaf"), "branch")
    app.register(fan_of("branch"))
    assert_failed(end_of(app, app.start({"list": [0] * 110})), "child_failed", "10000 descendants")
    assert len(app.items("/runs?limit=500")) == 10_001


@pytest.mark.long
def test_stored_signals(app):
    app.register({"first": PULL, "then": {"depends_on": "first", "wait": {"signal": "go"}}})
    path = f"/runs/{app.start()}/signals/go"
    with ThreadPoolExecutor(8) as callers:
        answers = list(callers.map(app.post, [path] * 1500))
    refused = [answer for answer in answers if answer.status != 202]
    assert len(refused) == 500
    assert_refused(refused[-1], 409, 1000)


def test_a_page_and_a_wait(app):
    app.register({"work": {"for_each": "params.list", **PULL}})
    items = f"/runs/{app.start({'list': [0] * 600})}/steps/work/items"
    assert len(app.get(items).expect(200)["items"]) == 50
    assert len(app.get(f"{items}?limit=500").expect(200)["items"]) == 500
    assert_refused(app.get(f"{items}?limit={10**30}"), 400, 500)

    assert app.claim(waitSeconds=30)
    assert_refused(app.post("/tasks/claim", {"waitSeconds": 10**9}), 400, 30)


@pytest.mark.long
def test_a_page_of_large_events(app):
    app.register({"work": PULL})
    run_id = app.start()
    for _ in range(150):
        patch = {"patch": {"pad": text_of_size(MIB - 100)}}
        app.patch(f"/runs/{run_id}/state", patch).expect(200)
    assert len(app.history(run_id)) == 151


def test_the_runs_of_a_bulk_job(server, app):
    job = {"action": "cancel", "perSecond": 0.001}
    run_ids = [str(uuid.UUID(int=number)) for number in range(100_000)]
    assert app.post("/bulk-jobs", job | {"runIds": run_ids}).expect(202)["total"] == 100_000
    crammed = json.dumps(job | {"runIds": ["x"] * 1_000_000}).encode()
    assert_refused(app.post("/bulk-jobs", crammed), 400, "100,000")


def test_the_wait_for_an_answer(local):
    app = local.new_app()
    for seconds in (299, 10**8):
        app.register({"work": {"timeout_seconds": seconds}})
        app.start()
    assert [push.timeout_seconds for push in local.held.sent] == [299, 300]
