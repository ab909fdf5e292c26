"""Limits, queues, schedules and long polls over two servers on one Postgres, and over a kill."""

import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count, pairwise

import pytest

from foliot.common.clock import parse_time
from foliot.store.db.wakeups import POLL_SECONDS
from tests.support.databases import new_database
from tests.support.raw import PATIENCE
from tests.support.server import Server

_app_numbers = count()


@pytest.fixture(scope="module")
def shared_database(cluster, tmp_path_factory):
    with new_database(tmp_path_factory.mktemp("database"), cluster) as environ:
        yield environ


@pytest.fixture(scope="module")
def servers(shared_database, tmp_path_factory):
    one, two = (
        Server(tmp_path_factory.mktemp("node"), shared_database, "--workers", 1) for _ in "12"
    )
    with one, two:
        yield one, two
        assert "Traceback" not in one.process.log + two.process.log


@pytest.fixture
def apps(servers, handler):
    """One new app, as reached through each server."""
    app = servers[0].new_app(f"app{next(_app_numbers)}", handler.url)
    return [server.app(app.id) for server in servers]


@pytest.fixture
def sql(cluster, shared_database):
    name = shared_database["FOLIOT_DATABASE_URL"].rpartition("/")[2]
    return lambda statement: cluster.execute(statement, name)


class Crowd:
    """A handler that lingers, and counts how many tasks of each group it has at once."""

    def __init__(self, group_of, enough):
        self.most = Counter()
        self._group_of, self._enough = group_of, enough
        self._inside = Counter()
        self._changed = threading.Condition()

    def __call__(self, task):
        group = self._group_of(task)
        with self._changed:
            self._inside[group] += 1
            self.most[group] = max(self.most[group], self._inside[group])
            self._changed.notify_all()
            self._changed.wait_for(lambda: self.most[group] >= self._enough, PATIENCE)
            # Time for one too many to arrive.
            self._changed.wait_for(lambda: self._inside[group] > self._enough, 0.03)
            self._inside[group] -= 1


def complete_runs(apps, all_params):
    """Starts them at once, through both servers."""
    with ThreadPoolExecutor(8) as callers:
        runs = list(callers.map(lambda n, params: apps[n % 2].start(params), count(), all_params))
    assert {apps[0].ended(run_id)["status"] for run_id in runs} == {"completed"}
    return runs


def test_a_concurrency_limit_is_filled_and_never_passed(apps, handler):
    handler.respond = crowd = Crowd(lambda task: "all", 3)
    limited = {"limit": {"name": "crm", "concurrency": 3}}
    apps[0].register({"one": limited, "each": limited | {"for_each": "params.list"}})
    complete_runs(apps, [{"list": [1, 2, 3]}] * 10)
    assert (crowd.most, len(handler.received)) == ({"all": 3}, 40)


def test_starts_under_a_rate_are_evenly_spaced_and_retries_count(apps, handler):
    handler.respond = lambda task: (503, b"", {}) if task["attempt"] == 1 else None
    apps[0].register({"call": {"limit": {"per_second": 20}, "retry": {"base_delay_ms": 1}}})
    complete_runs(apps, [{}] * 12)
    # Each deadline is the attempt's start, by the database's clock, plus one and the same timeout.
    starts = sorted(parse_time(task["deadline"]) for task in handler.tasks)
    assert len(starts) == 24
    assert min(later - earlier for earlier, later in pairwise(starts)) >= 50


def test_runs_with_one_key_fill_their_places_and_no_more(apps, handler):
    handler.respond = crowd = Crowd(lambda task: task["params"]["repo"], 2)
    steps = {"build": None, "deploy": {"depends_on": "build"}}
    apps[0].register(steps, concurrency={"key": "params.repo", "limit": 2})
    runs = complete_runs(apps, [{"repo": repo} for repo in "xxyy" * 5])
    assert (crowd.most, len(handler.received)) == ({"x": 2, "y": 2}, 2 * len(runs))


def test_each_tick_starts_one_run(apps, handler, sql):
    names = [f"yearly{number}" for number in range(20)]
    for name in names:
        apps[0].register({"a": None}, name, schedule={"cron": "0 0 1 1 *", "overlap": "allow"})
    # Both servers see this moment coming, and wake for it together.
    soon = f"(extract(epoch FROM now()) + {POLL_SECONDS} + 0.2) * 1000"
    sql(f"UPDATE schedule SET next_at = {soon}")
    handler.wait_for(len(names))
    runs = [apps[1].ended(run["id"]) for run in apps[1].items("/runs")]
    assert sorted(run["workflow"] for run in runs) == sorted(names)
    assert len(handler.received) == len(names)


def test_a_long_poll_is_woken_by_a_task_from_the_other_server(apps):
    apps[0].register({"job": {"dispatch": "pull"}})

    def delay_ms(worker):
        polling = worker.submit(apps[1].claim, waitSeconds=30)
        time.sleep(0.1)  # Nothing shows that a poll has looked once and begun to wait.
        run_id = apps[0].start()
        [task] = polling.result()
        assert task["runId"] == run_id
        apps[1].answer(task).expect(200)
        return next(event["queuedMs"] for event in apps[0].history(run_id) if "queuedMs" in event)

    # Left to its slow poll, it would find each task most of a poll later.
    with ThreadPoolExecutor(1) as worker:
        delays = sorted(delay_ms(worker) for _ in range(5))
    assert delays[2] < POLL_SECONDS * 1000 / 2


def test_queued_fan_outs_of_limited_children_survive_kill_9(cluster, tmp_path, handler):
    def hold_the_third_and_fourth(task):
        if task["params"]["n"] >= 2:
            handler.released.wait()

    handler.respond = hold_the_third_and_fourth
    each = {"for_each": "params.list", "workflow": {"id": "child", "params_map": {"n": "item"}}}
    with new_database(tmp_path, cluster) as environ:
        with Server(tmp_path, environ, "--workers", 1) as first:
            app = first.new_app("shop", handler.url)
            app.register({"work": {"limit": {"concurrency": 2, "per_second": 50}}}, "child")
            app.register({"each": each | {"max_parallel": 3}}, concurrency={})
            runs = [app.start({"list": list(range(start, start + 6))}) for start in (0, 6)]
            cut_off = handler.wait_for(4)[2:]
            first.kill()
        handler.respond = crowd = Crowd(lambda task: "all", 2)
        handler.released.set()
        with Server(tmp_path, environ, "--workers", 1) as second:
            ended = [second.app("shop").ended(run_id) for run_id in runs]
            children = second.app("shop").items("/runs?workflow=child")

    assert [run["status"] for run in ended] == ["completed"] * 2
    assert sorted(child["params"]["n"] for child in children) == list(range(12))
    assert {child["steps"]["work"]["attempts"] for child in children} == {1}
    order = [task["params"]["n"] for task in handler.tasks]
    assert [n >= 6 for n in order] == [False] * 8 + [True] * 6
    pushes = Counter(task["taskId"] for task in handler.tasks)
    assert {task_id for task_id in pushes if pushes[task_id] > 1} == {t["taskId"] for t in cut_off}
    assert crowd.most == {"all": 2}
    assert "Traceback" not in first.process.log + second.process.log
