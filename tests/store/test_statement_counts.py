"""What each step of a run sends to the database, as the driver sees it."""

import re
import tempfile
from collections import Counter
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

from foliot.dispatch.duties.timers import Timers
from foliot.dispatch.pushing.due_pushes import Pushes
from tests.support.local import Local
from tests.triggers.sending import mount

SHORT = 3


class Count(NamedTuple):
    """Of one transaction that does nothing else. BEGIN and COMMIT are statements too."""

    sqlite_statements: int
    postgres_statements: int
    postgres_round_trips: int


COUNTS = {
    "a delivery starts a run": Count(13, 13, 6),
    "an answer starts the next step": Count(13, 12, 5),
    "an answer ends the run": Count(9, 9, 3),
    "an attempt fails": Count(8, 9, 4),
    "a push that waited is leased": Count(12, 13, 8),
    "an answer starts the next item": Count(18, 16, 9),
    "a worker claims a task": Count(11, 12, 7),
    "a worker completes a task": Count(14, 14, 7),
    "a sleep ends": Count(13, 12, 6),
}


@pytest.fixture(scope="module")
def local(make_database):
    with make_database() as environ, closing(Local(environ)) as local:
        local.is_postgres = "FOLIOT_DATABASE_URL" in environ
        yield local


@contextmanager
def counting(local):
    """On the writer's connection. It fills in the members of a `Count` that this database has."""
    driver, counts = local.store.write(lambda tx: tx._db.connection()), {}
    if local.is_postgres:
        with tempfile.NamedTemporaryFile() as trace:
            driver.pgconn.trace(trace.fileno())
            yield counts
            driver.pgconn.untrace()
            sent = Counter(re.findall(rb"\tF\t\d+\t(\w+)", Path(trace.name).read_bytes()))
        counts["postgres_statements"] = sent[b"Query"] + sent[b"Execute"]
        counts["postgres_round_trips"] = sent[b"Query"] + sent[b"Sync"]
    else:
        statements = []
        driver.set_trace_callback(statements.append)
        yield counts
        driver.set_trace_callback(None)
        counts["sqlite_statements"] = len(statements)


@pytest.fixture(params=[SHORT, 30])
def size(request):
    return request.param


@pytest.fixture
def expecting(local, size):
    @contextmanager
    def expecting(what):
        with counting(local) as counts:
            yield
        # A short run is kept while it is pushed. A long one reads the two steps that it needs.
        allowed = (0,) if size == SHORT else (0, 1, 2)
        for name, count in counts.items():
            assert count - getattr(COUNTS[what], name) in allowed, f"{what}: {counts}"

    return expecting


def chain(length, **each):
    return {f"s{n}": {"depends_on": [f"s{n - 1}"] if n else [], **each} for n in range(length)}


@pytest.fixture
def app(local, request):
    return local.new_app(re.sub(r"\W", "", request.node.name)[-60:])


def test_pushed_steps(local, app, size, expecting):
    deliver = mount(app, steps=chain(size), dedup={"id_from": "body.id"})
    deliver({"id": "first"}).expect(202)  # The workflow is read once, and kept.
    with expecting("a delivery starts a run"):
        deliver({"id": "second"}).expect(202)

    task = local.pushed("s0")
    with expecting("an attempt fails"):
        local.fail(task, retryable=True)
    local.now += 5000
    with expecting("a push that waited is leased"):
        assert local.duty(Pushes).tick() == 0

    task = local.pushed("s0")
    with expecting("an answer starts the next step"):
        local.complete(task, output="done")
    local.complete(*(f"s{n}" for n in range(1, size - 1)))
    task = local.pushed(f"s{size - 1}")
    with expecting("an answer ends the run"):
        local.complete(task, output="done")
    assert app.run(task["runId"])["status"] == "completed"


def test_items(local, app, size, expecting):
    app.register({"each": {"for_each": "params.list", "max_parallel": size - 1}})
    app.start({"list": list(range(size))})
    task = local.pushed("each", 0)
    with expecting("an answer starts the next item"):
        local.complete(task, output="done")
    assert local.pushed("each")["index"] == size - 1


def test_the_runs_behind_a_limit_are_not_read(local, app):
    app.register({"a": {"limit": {"concurrency": 1}}})
    costs = []
    for more in (4, 5):
        for _ in range(more):
            app.start()
        local.complete("a")
        with counting(local) as counts:
            assert local.duty(Pushes).tick() == 0
        costs.append(counts)
    assert costs[0] == costs[1]


def test_pulled_steps(app, size, expecting):
    app.register(chain(size, dispatch="pull"))
    app.start()
    with expecting("a worker claims a task"):
        [task] = app.claim()
    with expecting("a worker completes a task"):
        app.answer(task, output="done").expect(200)


def test_sleeps(local, app, size, expecting):
    app.register(chain(size, sleep={"seconds": 1}))
    run_id = app.start()
    local.now += 1000
    with expecting("a sleep ends"):
        assert local.duty(Timers).tick() == 0
    app.post(f"/runs/{run_id}/cancel").expect(200)
