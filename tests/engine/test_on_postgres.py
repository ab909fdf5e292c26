"""What only Postgres can do to the engine: locks of other processes, and errors that come late."""

from contextlib import closing, suppress

import gevent
import psycopg
import pytest

from foliot.dispatch.duties.concurrency import ConcurrencyQueues
from foliot.dispatch.duties.timers import Timers
from foliot.errors import Conflict, Unavailable
from foliot.store.db.transaction import Statement
from foliot.store.db.writer import ALONE
from foliot.store.flow import due_work, processes
from foliot.store.models.runs import Run
from foliot.store.runs import runs
from tests.support.databases import new_database

PULL = {"a": {"dispatch": "pull"}}
BROKEN = Statement("INSERT INTO process (id) VALUES ('never seen')")
TRANSACTION = Statement("SELECT txid_current()")


@pytest.fixture
def database(cluster, tmp_path):
    with new_database(tmp_path, cluster) as environ:
        yield environ


@pytest.fixture
def other(database):
    """A transaction of another process."""
    with closing(psycopg.connect(database["FOLIOT_DATABASE_URL"])) as connection:
        yield connection


def test_a_limit_does_not_wait_for_an_expired_permit_that_another_is_releasing(local, app, other):
    app.register({"a": PULL["a"] | {"limit": {"concurrency": 1}}})
    _, second = app.start(), app.start()
    app.claim()
    local.now += 61_000
    other.execute("DELETE FROM permit")
    assert [task["runId"] for task in app.claim()] == [second]


def test_a_pause_does_not_wait_for_a_task_and_still_holds_it(app, other):
    app.register(PULL)
    run_id = app.start()
    other.execute("SELECT FROM task FOR UPDATE")
    app.post("/workflows/flow/steps/a/pause").expect(200)
    other.rollback()
    assert app.claim() == []
    assert app.run(run_id)["steps"]["a"]["waiting"]["reason"] == "paused"


def test_a_queue_does_not_wait_for_a_place_that_is_being_left(local, app, other):
    app.register(PULL, concurrency={})
    app.start()
    other.execute("UPDATE place SET due_at = 0")
    other.commit()
    other.execute("UPDATE place SET state = 'leaving'")
    local.duty(ConcurrencyQueues).tick()
    assert len(local.store.read(due_work.PLACES.heads)) == 1


def test_a_late_answer_does_not_wait_for_the_place_that_its_run_left(local, app, other):
    app.register(PULL, concurrency={})
    cancelled, second = app.start(), app.start()
    [task] = app.claim()
    app.post(f"/runs/{cancelled}/cancel").expect(200)
    local.advance()
    other.execute("SELECT FROM place FOR UPDATE")
    app.answer(task).expect(409)
    other.rollback()
    local.advance(1)
    assert [task["runId"] for task in app.claim()] == [second]


@pytest.mark.parametrize(("repair", "body"), [("cancel", {}), ("rewind", {"step": "call"})])
def test_a_parent_that_waits_for_its_child_lets_the_child_wake_it(local, app, other, repair, body):
    app.register(PULL, "child")
    app.register({"call": {"workflow": {"id": "child"}, "for_each": "params.list"}})
    run_id = app.start({"list": [1]})
    local.advance()
    other.execute("SELECT FROM run WHERE root_id IS NOT NULL FOR NO KEY UPDATE")
    repairing = gevent.spawn(app.post, f"/runs/{run_id}/{repair}", body)
    with gevent.Timeout(4):
        while not other.execute("SELECT FROM pg_locks WHERE NOT granted").rowcount:
            gevent.sleep(0.01)
    other.execute("SELECT FROM task WHERE reason = 'child' FOR UPDATE NOWAIT")
    other.rollback()
    repairing.get().expect(200)


def test_a_run_is_found_through_its_id_by_a_plan_made_while_there_were_none(local):
    plan = Statement("SELECT name FROM pg_prepared_statements WHERE statement ~ '^SELECT id'")

    def explain(tx):
        for _ in range(6):  # Postgres then settles on one plan for all values.
            runs.find_id(tx, "shop", "none")
        [(name,)] = tx.run(plan)
        return tx.select(Run.raw(f"EXPLAIN EXECUTE {name}('none')").tuples())

    assert "using run_uuid" in local.store.write(explain)[0][0]


def test_an_operation_can_have_a_transaction_to_itself(local):
    def number(*order):
        return local.store.write(lambda tx: tx.one(TRANSACTION), *order)

    jobs = [gevent.spawn(number, *order) for order in ([], [ALONE], [])]
    first, alone, last = (job.get() for job in jobs)
    assert first == last != alone


def test_a_write_that_is_refused_late_postpones_its_own_task_and_not_the_next(local, app, other):
    app.register({"nap": {"sleep": {"seconds": 1}}})
    broken = app.start()
    local.now += 1
    sound = app.start()
    other.execute("ALTER TABLE step ADD CHECK (run_id <> 1 OR status <> 'completed')")
    other.commit()
    local.now += 1000
    for _ in range(2):
        Timers(local.store, local.engine)._safe_tick()
    assert [app.run(run)["status"] for run in (broken, sound)] == ["running", "completed"]


def test_an_error_that_leaves_two_savepoints_undoes_both(local):
    def write(tx):
        with suppress(Conflict), tx.savepoint():
            processes.beat(tx, "outer")
            with tx.savepoint():
                raise Conflict("no")

    local.store.write(write)
    assert local.store.read(processes.last_seen) == {}


def test_a_transaction_that_swallowed_an_error_is_not_acknowledged(local):
    def write(tx):
        tx.run(BROKEN)
        with suppress(psycopg.IntegrityError):
            tx.flush()

    with pytest.raises(psycopg.InternalError, match="not committed"):
        local.store.write(write)


def test_a_connection_that_is_cut_in_a_batch_stores_none_of_it_and_is_replaced(local):
    def write(tx):
        processes.beat(tx, "lost")
        tx.run(Statement("SELECT pg_terminate_backend(pg_backend_pid())"))

    with pytest.raises(Unavailable):
        local.store.write(write)
    local.store.write(lambda tx: processes.beat(tx, "kept"))
    assert list(local.store.read(processes.last_seen)) == ["kept"]


def test_an_edit_of_a_parent_does_not_undo_its_childs_end(local, app, other):
    app.register(PULL, "child")
    app.register({"call": {"workflow": {"id": "child"}}})
    run_id = app.start()
    local.advance()

    def edit_while_the_child_ends(tx):
        with local.engine.editing(tx, local.engine.lock(tx, app.id, run_id)) as run:
            run.touch(run.step("call"))
            other.execute("UPDATE task SET due_at = 7 WHERE name = 'call'")
            other.commit()

    local.store.write(edit_while_the_child_ends)
    assert other.execute("SELECT due_at FROM task WHERE name = 'call'").fetchall() == [(7,)]
