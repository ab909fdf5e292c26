import json
import os
import signal

import gevent
import pytest
from gevent.threadpool import ThreadPool

from foliot.errors import Unavailable
from foliot.workflows.checker import process
from foliot.workflows.checker.checking import WITHOUT_BLOCKING, params_problem
from foliot.workflows.loading.faults import InvalidWorkflow
from foliot.workflows.loading.loader import load_workflow
from foliot.workflows.model.params import ParamsSchema
from tests.support.databases import new_database
from tests.support.server import Server
from tests.triggers.sending import mount
from tests.workflows.samples import MODES

UNIQUE = ParamsSchema({"uniqueItems": True})
MANY = list(range(5000))
CLOSE_TOGETHER = [2**70 + n for n in range(40_000)]


def problem(schema, value):
    return params_problem(schema, json.dumps(value))


def load(source):
    return load_workflow(source.encode(), MODES, WITHOUT_BLOCKING)


def only_fault(source):
    with pytest.raises(InvalidWorkflow) as caught:
        load(source)
    [fault] = caught.value.faults
    return fault.sentence


@pytest.mark.parametrize(
    ("schema", "value"),
    [
        (UNIQUE.schema, CLOSE_TOGETHER[:1000]),
        ({"pattern": "[ab]*a[ab]{2000}c"}, "ab" * 2000),
        ({"allOf": [{"items": {"minimum": 0}}] * 1000}, MANY),
        ({"items": {"enum": [[n] for n in MANY]}}, [[4999]] * 500),
        ({"items": {"multipleOf": 1e-300}}, [1e300] * 1000),
        ({"items": {"$ref": "#"}}, []),
        ({"pattern": "(?=a)"}, ""),
        ({"pattern": r"(a)\1"}, ""),
        ({"pattern": "a" * 3000}, ""),
    ],
    ids=["uniqueItems", "pattern", "allOf", "enum", "multipleOf", "tree", "ahead", "back", "long"],
)
def test_a_check_that_could_be_slow_is_made_elsewhere(monkeypatch, schema, value):
    monkeypatch.setattr(process, "problem_elsewhere", lambda *_: "asked")
    assert problem(ParamsSchema(schema), value) == "asked"


def test_an_ordinary_check_is_made_here(monkeypatch):
    monkeypatch.setattr(process, "problem_elsewhere", lambda *_: "asked")
    schema = {"properties": {"id": {"pattern": "^cs_[a-z0-9]+$"}, "tags": {"uniqueItems": True}}}
    assert problem(ParamsSchema(schema), {"id": "cs_1", "tags": [], "note": "x" * 500}) is None


def test_a_slow_check_is_ended_and_other_schemas_take_their_turn(monkeypatch):
    monkeypatch.setattr(process, "MAX_SECONDS", 0.1)
    other = ParamsSchema({"uniqueItems": True, "items": {"type": "integer"}})
    checks = [(UNIQUE, CLOSE_TOGETHER), (UNIQUE, MANY), (other, [*MANY, "é\n\0"])]
    answers = []
    gevent.joinall(
        [gevent.spawn(lambda s, v: answers.append(problem(s, v)), *check) for check in checks],
        raise_error=True,
    )
    too_slow = "must take at most 0.1 s to check against params_schema"
    assert answers == [too_slow, "/5000 must be integer", None]


def test_a_helper_that_was_killed_is_no_fault_of_the_parameters():
    assert problem(UNIQUE, MANY) is None
    os.kill(process._this_thread.checker._process._pid, signal.SIGKILL)
    with pytest.raises(Unavailable):
        problem(UNIQUE, MANY)
    assert problem(UNIQUE, MANY) is None


def test_a_check_from_another_thread():
    threads = ThreadPool(1)
    assert (
        threads.apply(
            problem,
            (
                UNIQUE,
                [*MANY, 1],
            ),
        )
        == "must NOT have duplicate items"
    )
    threads.kill()


def with_schema(schema):
    return json.dumps({"id": "w", "steps": {"a": None}, "params_schema": schema}, indent=1)


def test_a_heavy_schema_is_examined_elsewhere_and_its_fault_is_placed(monkeypatch):
    monkeypatch.delattr("foliot.workflows.loading.checks.params_schema.compile_schema")
    tree = {"items": {"$ref": "#"}, "type": "array"}
    assert problem(load(with_schema(tree)).params_schema, [[[1]]]) == "/0/0/0 must be array"
    assert only_fault(with_schema(tree | {"type": "aray"})) == (
        "params_schema/type must be equal to one of the allowed values (line 10). "
        "Did you mean 'array'?"
    )


def test_examining_a_schema_is_ended_in_time(monkeypatch):
    monkeypatch.setattr(process, "MAX_SECONDS_TO_EXAMINE", 0.01)
    schema = {"allOf": [{"pattern": rf"\p{{L}}{{{150 + n}}}"} for n in range(6)]}
    assert "must take at most 0.01 s to compile" in only_fault(with_schema(schema))


def test_a_server_registers_a_tree_and_refuses_a_delivery_that_takes_too_long(tmp_path):
    schema = {"properties": {"ids": UNIQUE.schema, "next": {"$ref": "#"}}}
    with new_database(tmp_path, None) as environ, Server(tmp_path, environ) as server:
        send = mount(server.new_app("shop", None), schema=schema, params_map={"ids": "body"})
        refusal = send(CLOSE_TOGETHER).expect(400)
    assert refusal["error"] == "params_invalid"
    assert "must take at most 1 s" in refusal["message"]
