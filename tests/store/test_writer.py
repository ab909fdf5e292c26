"""Group commit: operations share a transaction, yet each behaves as if it had its own."""

import fcntl
from contextlib import closing, suppress
from functools import partial
from unittest.mock import Mock

import gevent
import pytest

from foliot.errors import Conflict, Unavailable
from foliot.fairness.owners import Owner, current_owner
from foliot.settings import Settings
from foliot.startup import migrate_database
from foliot.store.db.database import Store, dialect_for
from foliot.store.db.transaction import Statement
from foliot.store.db.writer import by_key
from foliot.store.flow import processes
from foliot.store.models.runs import Process

ADD = Statement("INSERT INTO note (name) VALUES (:name)")
NAMES = Statement("SELECT name FROM note ORDER BY name")
CLEAR = Statement("DELETE FROM note")


@pytest.fixture(scope="module")
def settings(make_database):
    with make_database() as environ:
        settings = Settings.from_environ(environ)
        migrate_database(settings, dialect_for(settings))
        with closing(dialect_for(settings).connection(writes=False)) as db:
            db.execute_sql("CREATE TABLE note (name TEXT PRIMARY KEY)")
        yield settings


@pytest.fixture
def store(settings):
    with closing(Store(dialect_for(settings))) as store:
        store.write(lambda tx: tx.run(CLEAR))
        yield store


@pytest.fixture
def committed(settings):
    """What another connection sees."""
    with closing(dialect_for(settings).connection(writes=False)) as db:
        yield lambda: [name for (name,) in db.execute_sql(NAMES.sql)]


def together(store, operations):
    """Submits them in one turn of the loop. Returns what each returned or raised."""

    def outcome(operation):
        try:
            return store.write(operation)
        except Exception as error:
            return error

    return [job.get() for job in [gevent.spawn(outcome, operation) for operation in operations]]


def add(name, tx):
    tx.run(ADD, name=name)
    return name


def test_many_writes_share_few_commits(store, committed):
    names = [f"{number:03}" for number in range(300)]
    results = together(store, [lambda tx, name=name: (add(name, tx), tx) for name in names])
    assert [name for name, _ in results] == committed() == names
    assert len({tx for _, tx in results}) <= 10


def test_an_operation_sees_those_before_it_in_its_group(store):
    assert together(store, [partial(add, "a"), lambda tx: tx.run(NAMES)]) == ["a", [("a",)]]


@pytest.mark.parametrize(
    "error", [Conflict("refused"), ZeroDivisionError()], ids=["refusal", "bug"]
)
@pytest.mark.parametrize("writing", [None, "put", "append"])
def test_a_failing_operation_fails_alone_and_leaves_nothing(store, committed, writing, error):
    effects, held = [], []

    def operation(name, tx):
        held.append(name)
        tx.on_rollback(lambda: held.remove(name))
        tx.on_commit(lambda: effects.append(name))
        if name != "bad":
            return add(name, tx)
        if writing:
            getattr(tx, writing)(ADD, (name,))
        raise error

    names = ["a", "b", "bad", "c", "d"]
    results = together(store, [partial(operation, name) for name in names])
    assert results == ["a", "b", error, "c", "d"]
    assert committed() == effects == sorted(held) == ["a", "b", "c", "d"]


@pytest.mark.parametrize("writing", ["put", "append"])
def test_a_statement_that_the_database_refuses_fails_only_its_operation(store, committed, writing):
    def repeat(tx):
        add("lost", tx)
        getattr(tx, writing)(ADD, ("a",))

    first, refused, last = together(store, [partial(add, "a"), repeat, partial(add, "b")])
    assert "unique" in str(refused).lower()
    assert [first, last] == committed() == ["a", "b"]


def test_effects_and_wakeups_come_only_after_the_commit(store, committed):
    seen = []
    with store.wakeups.watch("notes") as woken:

        def operation(tx):
            add("a", tx)
            tx.announce("notes")
            tx.on_commit(lambda: seen.append(("after", committed())))

        def later_in_the_group(tx):
            seen.append(("during", committed(), woken.is_set()))

        together(store, [operation, later_in_the_group])
        assert woken.is_set()
    assert seen == [("during", [], False), ("after", ["a"])]


def test_an_effect_that_raises_harms_neither_its_caller_nor_the_next_effect(store, committed):
    effects = []

    def operation(tx):
        tx.on_commit(lambda: 1 / 0)
        tx.on_commit(lambda: effects.append("next"))
        return add("a", tx)

    assert [store.write(operation), store.write(partial(add, "b"))] == committed() == ["a", "b"]
    assert effects == ["next"]


def test_a_savepoint_cannot_swallow_the_failure_of_an_earlier_operation(store, committed):
    def append(names, tx):
        for name in names:
            tx.append(ADD, (name,))

    def contain(tx):
        with suppress(Exception), tx.savepoint():
            add("contained", tx)

    operations = [partial(append, ["twice", "twice"]), partial(append, ["sound"]), contain]
    broken, *others = together(store, operations)
    assert "unique" in str(broken).lower()
    assert (others, committed()) == ([None, None], ["contained", "sound"])


def test_a_savepoint_undoes_its_own_rows_and_effects_and_no_others(store, committed):
    effects = []

    def note(tx, name):
        add(name, tx)
        tx.append(ADD, (f"{name}, appended",))
        tx.on_commit(lambda: effects.append(name))

    def operation(tx):
        note(tx, "before")
        with suppress(Conflict), tx.savepoint():
            note(tx, "raised")
            raise Conflict("no")
        with pytest.raises(Exception, match=r"(?i)unique"), tx.savepoint():
            note(tx, "refused by the database")
            add("before", tx)
        with tx.savepoint():
            note(tx, "kept")
            with tx.savepoint(keep=False):
                note(tx, "dry run")

    store.write(operation)
    assert effects == ["before", "kept"]
    assert committed() == ["before", "before, appended", "kept", "kept, appended"]


def test_a_read_keeps_its_snapshot_while_others_commit(store, settings):
    with closing(dialect_for(settings).connection(writes=False)) as other:

        def read_twice(tx):
            before = tx.run(NAMES)
            other.execute_sql("INSERT INTO note (name) VALUES ('meanwhile')")
            return before, tx.run(NAMES)

        assert store.read(read_twice) == ([], [])
    assert store.read(lambda tx: tx.run(NAMES)) == [("meanwhile",)]


@pytest.mark.parametrize("place", [0, 70, 2500])
def test_a_refusal_anywhere_among_many_writes_undoes_them_all(store, committed, place):
    def add_many(tx, repeated):
        for number in range(2501):
            add(f"{number:04}", tx)
            if number == repeated:
                add(f"{number:04}", tx)

    with pytest.raises(Exception, match=r"(?i)unique"):
        store.write(partial(add_many, repeated=place))
    assert committed() == []
    store.write(partial(add_many, repeated=None))
    assert len(committed()) == 2501


RENAME = Statement("UPDATE note SET name = :new WHERE name = :old")
NAMES = Statement("SELECT name FROM note ORDER BY name")


def test_a_read_sees_the_rows_that_were_put(store):
    def operation(tx):
        tx.put(ADD, ("a",))
        return tx.run(NAMES)

    assert store.write(operation) == [("a",)]


def test_the_saves_of_one_run_keep_their_order(store, committed):
    def save(run_id, statement, row, tx):
        tx.begin_saving(run_id)
        tx.put(statement, row)

    # Gathered by statement, the second renaming would go with the first, before the insert.
    saves = [(1, RENAME, ("x", "y")), (2, ADD, ("before",)), (2, RENAME, ("after", "before"))]
    together(store, [partial(save, *each) for each in saves])
    assert committed() == ["after"]


def test_a_row_that_was_put_and_is_refused_fails_its_own_operation(store, committed):
    def put(names, tx):
        for name in names:
            tx.put(ADD, (name,))

    def read(tx):
        with suppress(Exception):
            tx.run(NAMES)

    operations = [partial(put, ["twice", "twice"]), read, partial(put, ["sound"])]
    broken, *others = together(store, operations)
    assert "unique" in str(broken).lower()
    assert (others, committed()) == ([None, None], ["sound"])


def test_appended_rows_keep_their_text(store, committed):
    names = [f"{number:03} '\"\\ é \U0001f600 {{null}}" for number in range(450)]
    store.write(lambda tx: [tx.append(ADD, (name,)) for name in names])
    assert committed() == names


def test_on_sqlite_a_writer_waits_for_its_turn_and_then_gives_up(tmp_path, monkeypatch):
    monkeypatch.setattr("foliot.store.db.sqlite.dialect.LOCK_PATIENCE_SECONDS", 0.02)
    settings = Settings(instance_dir=tmp_path)
    migrate_database(settings, dialect_for(settings))
    with closing(Store(dialect_for(settings))) as store, open(tmp_path / "foliot.db.lock") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        with pytest.raises(Unavailable):
            store.write(lambda tx: "done")
        fcntl.flock(turn, fcntl.LOCK_UN)
        with pytest.raises(BlockingIOError):
            store.write(lambda tx: fcntl.flock(turn, fcntl.LOCK_EX | fcntl.LOCK_NB))
        assert store.write(lambda tx: "done") == "done"


def test_an_app_fills_only_its_share_of_a_commit(store, committed):
    commits = {}

    def write(app, name, size, order):
        def operation(tx):
            tx.weigh(range(size))
            commits.setdefault(tx, []).append(add(name, tx))

        current_owner.set(Owner("team", app))
        store.write(operation, order)

    # In lock order, the oldest of the large writes comes last.
    large = [("busy", f"large {n}", 10**7, by_key(str(9 - n))) for n in range(5)]
    jobs = [gevent.spawn(write, *each) for each in (*large, ("quiet", "small", 0, by_key("0")))]
    gevent.joinall(jobs, raise_error=True)
    assert list(commits.values()) == [
        ["small", "large 4", "large 0"],
        ["large 2", "large 1"],
        ["large 3"],
    ]
    assert len(committed()) == 6


@pytest.mark.parametrize("through", ["statement", "query"])
def test_a_read_that_fails_among_its_rows_leaves_no_old_snapshot(tmp_path, through):
    settings = Settings(instance_dir=tmp_path)
    migrate_database(settings, dialect_for(settings))
    ids, kept = Statement("SELECT id FROM process"), []

    def run_out_of_memory(tx):
        driver = tx._db.connection()
        driver.row_factory = Mock(side_effect=[("a",), MemoryError])
        tx._runner._cursor.row_factory = driver.row_factory
        try:
            tx.run(ids) if through == "statement" else tx.select(Process.select(Process.id))
        finally:
            driver.row_factory = None

    with closing(Store(dialect_for(settings))) as store:
        store.write(lambda tx: [processes.beat(tx, name) for name in "abcd"])
        with pytest.raises(MemoryError) as raised:
            store.read(run_out_of_memory)
        kept.append(raised)  # As a log or an error tracker would, with the cursor in its frames.
        store.write(lambda tx: processes.beat(tx, "e"))
        assert len(store.read(lambda tx: tx.run(ids))) == 5
