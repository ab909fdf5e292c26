"""The engine's shell: lock a run, let the rules change it, and save it with what follows."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from msgspec import Struct

from foliot.common import jsontext, traces
from foliot.common.ids import new_uuid
from foliot.common.jsontext import Json
from foliot.engine import concurrency
from foliot.engine.catalog import Catalog, Version
from foliot.engine.outlet import Outlet, Push
from foliot.engine.params_checks import Checks
from foliot.engine.reading_ahead import Kept, ReadingAhead
from foliot.engine.repairs import descendants
from foliot.engine.rules import attempts, flow
from foliot.engine.run.kind import Kinds
from foliot.engine.run.run import Run
from foliot.engine.run.saving import MAX_PUSH_SECONDS, StoredRun
from foliot.engine.run.tracing import Tracing
from foliot.engine.values import scope, sizes
from foliot.engine.values.task_body import Started, started, task_body
from foliot.errors import Invalid, NotFound
from foliot.store.db.transaction import Transaction
from foliot.store.runs import labels, runs
from foliot.store.runs.records import Parent, RunRecord, StepRecord
from foliot.store.tenants import apps
from foliot.store.tenants.owners import Owners
from foliot.workflows.checker.checking import params_problem

NO_HANDLER = "the workflow has push steps, and its app has no handlerBaseUrl"

KeptForStart = Callable[
    ["Engine", Transaction, Version, Mapping[str, str]], Sequence[Callable[[RunRecord], None]]
]
"""Finds the follow-ups that came before a run with these labels, each ready to be applied to it."""


class NewRun(Struct, frozen=True):
    """Made by `prepare_run` outside the writer, whose time every caller shares."""

    version: Version
    params: str
    key: str | None
    idempotency_key: str | None
    actor: str
    parent: Parent | None = None
    scheduled_at: int | None = None
    traceparent: str | None = None


def prepare_run(
    version: Version,
    params: dict[str, Json],
    idempotency_key: str | None,
    actor: str,
    params_text: str | None = None,
    *,
    traceparent: str | None = None,
) -> NewRun:
    """`params_text` spares writing them out again, if the caller has done that."""
    text, schema = params_text or jsontext.dump(params), version.workflow.params_schema
    if schema and (problem := params_problem(schema, text)):
        raise invalid_params(version, problem)
    key, trace = key_in(version, params), traces.accepted(traceparent)
    return NewRun(version, text, key, idempotency_key, actor, traceparent=trace)


def key_in(version: Version, params: Mapping[str, Json]) -> str | None:
    path = version.workflow.key
    return scope.as_key(path.resolve({"params": params})) if path else None


def invalid_params(version: Version, problem: str) -> Invalid:
    message = f"Invalid params for workflow '{version.workflow.id}': {problem}"
    return Invalid(message, {"params": [problem]}, code="params_invalid")


def no_such_run() -> NotFound:
    return NotFound("This app has no run with that id.", code="run_not_found")


class _Editing(Struct):
    """Saves the run after a `with` block, unless that raised."""

    save: Callable[[Transaction, StoredRun, bool], object]
    tx: Transaction
    stored: StoredRun
    push: bool

    def __enter__(self) -> Run:
        return self.stored.run

    def __exit__(self, raised: type[BaseException] | None, *_: object) -> None:
        if raised is None:
            self.save(self.tx, self.stored, self.push)


class Engine:
    def __init__(
        self,
        kinds: Kinds,
        push_slots: int,
        *,
        link_base: str | None,
        kept_for_start: KeptForStart,
        tracing: Tracing,
    ) -> None:
        self.catalog = Catalog(kinds, link_base, tracing)
        self.reading_ahead = ReadingAhead(self.catalog)
        self.checks = Checks()
        self.owners = Owners()
        self.outlet = Outlet(push_slots)
        self._kept_for_start = kept_for_start

    def start(self, tx: Transaction, new: NewRun) -> tuple[RunRecord, bool]:
        """Returns the run, and whether it is new rather than the holder of the idempotency key."""
        version, workflow = new.version, new.version.workflow
        while True:
            mark = tx.mark()
            record = RunRecord(
                uuid=new_uuid(tx.now),
                app_id=version.app_id,
                workflow=workflow.id,
                version_id=version.id,
                created_at=tx.now,
                open_steps=len(workflow.steps) - len(workflow.undo_of),
                key=new.key,
                idempotency_key=new.idempotency_key,
                params=new.params,
                params_bytes=len(new.params.encode()),
                parent=new.parent,
                scheduled_at=new.scheduled_at,
            )
            record.traceparent = self.catalog.tracing.of_new_run(
                new.traceparent, record.uuid, new.parent.run_uuid if new.parent else None
            )
            stored = StoredRun(tx, self.catalog, record, workflow)
            stored.run.note("run_started", actor=new.actor, version=version.number)
            if self.lacks_handler(tx, stored.run):
                flow.fail_to_spawn(stored.run, NO_HANDLER)
            else:
                flow.begin(stored.run)
            found = scope.labels_of(stored.run)
            early = self._kept_for_start(self, tx, version, found) if found else ()
            # No task may leave before a cancel that came early has been applied.
            if self._save(tx, stored, not early):
                labels.add(tx, record, found)
                for follow_up in early:
                    follow_up(record)
                return self.settled(tx, stored.run, push=True), True
            tx.drop_effects_since(mark)
            assert new.idempotency_key is not None
            # The holder is gone only if another process has purged it this very moment.
            if holder := runs.with_idempotency_key(
                tx, version.app_id, workflow.id, new.idempotency_key
            ):
                return holder, False

    def lacks_handler(self, tx: Transaction, run: Run) -> bool:
        return run.workflow.has_push_steps and apps.handler(tx, run.record.app_id).url is None

    def lock(self, tx: Transaction, app_id: str, run_uuid: str) -> RunRecord:
        run_id = runs.find_id(tx, app_id, run_uuid)
        record = runs.lock(tx, run_id) if run_id else None
        if record is None or record.app_id != app_id:  # It was purged while we waited.
            raise no_such_run()
        return record

    def editing(self, tx: Transaction, record: RunRecord, *, push: bool = True) -> "_Editing":
        """Change a locked run. With `push`, tasks that it makes ready are leased at once."""
        return _Editing(self._save, tx, StoredRun(tx, self.catalog, record), push)

    def started(self, tx: Transaction, run: Run, step: StepRecord, size: int) -> Started:
        return started(run, step, self.catalog.version(tx, run.record.version_id).number, size)

    def task_body(self, tx: Transaction, task: Started) -> bytes | None:
        """None if a repair has ended the attempt since it started."""
        record = runs.get(tx, task.ref.run_id)
        run = StoredRun(tx, self.catalog, record).run if record else None
        if run is None or task.ref.name not in run.workflow.steps:
            return None
        step = run.step(task.ref.name, task.ref.item)
        if step.task is None or step.task.token != task.token:
            return None
        return task_body(run, step, self.catalog.version(tx, run.record.version_id).number)

    def settle(self, tx: Transaction, queue: str, *, push: bool = True) -> bool:
        return concurrency.settle(tx, self.catalog, queue, partial(self.editing, tx, push=push))

    def settled(self, tx: Transaction, run: Run, *, push: bool) -> RunRecord:
        """Let a saved run through its concurrency queue if there is room, so the reply is true."""
        # A child's parent is still being edited, and might be in that queue. A duty will do it.
        if run.queue_joined is None or run.record.parent is not None:
            return run.record
        self.settle(tx, run.queue_joined.queue, push=push)
        return runs.get(tx, run.record.id) or run.record

    def lease(self, tx: Transaction, run: Run, step: StepRecord, *, in_turn: bool) -> bool:
        """Start a push of a step that is being edited, if it is due and there is a slot."""
        outlet, record = self.outlet, run.record
        if not outlet.is_open or not attempts.is_due(run, step, "push"):
            return False
        owner, size = self.owners.of(tx, record.app_id, record.workflow), sizes.of_task(run, step)
        # Room comes first, since passing a limit uses some of it up.
        if (in_turn and not outlet.has_room(owner, size)) or not attempts.may_start(
            run, step, "push"
        ):
            return False
        token = attempts.new_token()
        if not outlet.reserve(tx, owner, token, size, run_id=record.id, in_turn=in_turn):
            return False
        attempts.start(run, step, token, outlet.holder)
        run.leased.append((step, size))
        return True

    def _save(self, tx: Transaction, stored: StoredRun, push: bool) -> bool:
        run = stored.run
        flow.advance(run)
        for step in list(run.changed_steps.values()) if push else ():
            # A task under a limit waits for its turn among the others under that limit.
            if step.task and step.task.phase == "push" and step.task.limit_id is None:
                self.lease(tx, run, step, in_turn=False)
        if not stored.save():
            return False
        leaving = None
        for step, size in run.leased:
            leaving = self._push(tx, run, step, size)
            tx.on_commit(partial(self.outlet.send, leaving))
        if leaving and leaving.task.body and (known := run.steps_to_keep()):
            kept = Kept(leaving.task.token, run.record, known)
            tx.on_commit(partial(self.reading_ahead.keep, kept))
        if stored.children_to_cancel:
            descendants.cancel_children(tx, self.catalog, stored)
        return True

    def release(self, push: Push) -> None:
        """The push is over, whether or not its end could be recorded."""
        self.outlet.release(push.task.token)
        self.reading_ahead.forget(push.task.ref.run_id, push.task.token)

    def _push(self, tx: Transaction, run: Run, step: StepRecord, size: int) -> Push:
        assert step.task_id
        record = run.record
        return Push(
            self.started(tx, run, step, size),
            self.owners.of(tx, record.app_id, record.workflow),
            record.uuid,
            step.task_id,
            min(run.spec(step).timeout_seconds, MAX_PUSH_SECONDS),
            apps.handler(tx, record.app_id),
        )
