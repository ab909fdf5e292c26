"""Limits by key, replacing and schedules, with two processes on either database."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import count, pairwise

import pytest

from foliot.common.clock import SECOND, parse_time, system_clock
from tests.end_to_end.test_flow_nodes import Crowd, complete_runs
from tests.engine.test_limit_keys import rows_left
from tests.maintenance.commands import execute
from tests.support.local import Local
from tests.support.server import Server

_app_numbers = count()


@pytest.fixture(scope="module")
def shared(make_database):
    with make_database() as environ:
        yield environ


@pytest.fixture(scope="module")
def servers(shared, tmp_path_factory):
    with Server(tmp_path_factory.mktemp("node"), shared, "--workers", 1) as one:
        one.get("/health").expect(200)
        with Server(tmp_path_factory.mktemp("node"), shared, "--workers", 1) as two:
            yield one, two
            assert "Traceback" not in one.process.log + two.process.log


@pytest.fixture
def apps(servers, handler):
    app = servers[0].new_app(f"app{next(_app_numbers)}", handler.url)
    return [server.app(app.id) for server in servers]


def test_no_keys_limit_is_passed_and_none_leaves_a_row(apps, handler, shared):
    handler.respond = crowd = Crowd(lambda task: task["params"]["customer"], 2)
    # So long that a key whose wake-up was lost would not be saved by an expiry.
    step = {
        "limit": {"name": "crm", "key": "params.customer", "concurrency": 2},
        "timeout_seconds": 300,
    }
    apps[0].register({"one": step, "each": step | {"for_each": "params.list"}})
    complete_runs(apps, [{"customer": customer, "list": [1, 2, 3]} for customer in "abcd" * 6])
    assert (crowd.most, len(handler.received)) == (dict.fromkeys("abcd", 2), 96)
    with closing(Local(shared)) as later:
        assert rows_left(later) == []


def test_each_keys_starts_are_evenly_spaced(apps, handler):
    apps[0].register({"call": {"limit": {"key": "params.customer", "per_second": 20}}})
    complete_runs(apps, [{"customer": customer} for customer in "abc" * 8])
    for customer in "abc":
        own = (task for task in handler.tasks if task["params"]["customer"] == customer)
        starts = sorted(parse_time(task["deadline"]) for task in own)
        assert len(starts) == 8
        assert min(later - earlier for earlier, later in pairwise(starts)) >= 50


def test_runs_that_replace_each_other_never_overlap(apps, handler):
    handler.respond = crowd = Crowd(lambda task: task["params"]["repo"], 1)
    apps[0].register({"build": None}, concurrency={"key": "params.repo", "queue": "replace"})
    with ThreadPoolExecutor(8) as callers:
        started = callers.map(
            lambda n, repo: apps[n % 2].start({"repo": repo}), count(), "xxyy" * 6
        )
        runs = [apps[0].ended(run_id) for run_id in list(started)]
    assert crowd.most == {"x": 1, "y": 1}
    assert {run["params"]["repo"] for run in runs if run["status"] == "completed"} == {"x", "y"}


def test_each_tick_starts_one_run(apps, handler, shared):
    apps[0].register({"a": None})
    for number in range(40):
        rule = {"workflow": "flow", "cron": "@yearly", "params": {"n": number}, "overlap": "allow"}
        apps[number % 2].put(f"/schedules/c{number}", rule).expect(201)
    # Both servers see this moment coming, and wake for it together.
    execute(shared, f"UPDATE schedule SET next_at = {system_clock() + SECOND + 200}")
    handler.wait_for(40)
    runs = [apps[1].ended(run["id"]) for run in apps[1].items("/runs")]
    assert Counter(run["params"]["n"] for run in runs) == dict.fromkeys(range(40), 1)
    shown = {(s["lastRunId"], s["skippedTicks"]) for s in apps[0].items("/schedules")}
    assert shown == {(run["id"], 0) for run in runs}
