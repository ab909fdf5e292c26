"""The engine's shell: lock a run, let the rules change it, and save it with what follows."""

import os
import uuid
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from foliot import jsontext
from foliot.engine import attempts, concurrency, flow, repairs, scope
from foliot.engine.catalog import Catalog, Version
from foliot.engine.run import SMALL_WORKFLOW, Run
from foliot.engine.storage import MAX_PUSH_SECONDS, StoredRun
from foliot.engine.tasks import Outlet, Push, task_text
from foliot.errors import Invalid, NotFound
from foliot.jsontext import Json
from foliot.store import apps, runs, steps
from foliot.store.records import Parent, RunRecord, StepRecord, TaskRef
from foliot.store.transaction import Transaction

NO_HANDLER = "the workflow has push steps, and its app has no handlerBaseUrl"


@dataclass(frozen=True, slots=True)
class NewRun:
    """Made by `prepare_run` outside the writer, whose time every caller shares."""

    version: Version
    params: str
    key: str | None
    idempotency_key: str | None
    actor: str
    parent: Parent | None = None


def prepare_run(
    version: Version, params: dict[str, Json], idempotency_key: str | None, actor: str
) -> NewRun:
    workflow = version.workflow
    if workflow.params_schema and (problem := workflow.params_schema.problem(params)):
        raise Invalid(
            f"Invalid params for workflow '{workflow.id}': {problem}",
            {"params": [problem]},
            code="params_invalid",
        )
    key = scope.as_key(workflow.key.resolve({"params": params})) if workflow.key else None
    return NewRun(version, jsontext.dump(params), key, idempotency_key, actor)


def no_such_run() -> NotFound:
    return NotFound("This app has no run with that id.", code="run_not_found")


def _time_ordered_uuid(now: int) -> str:
    """Version 7, so that new rows land side by side in the index."""
    random_bits = int.from_bytes(os.urandom(10)) & ~(0xF << 76 | 0x3 << 62)
    return str(uuid.UUID(int=now << 80 | 0x7 << 76 | 0x2 << 62 | random_bits))


class Engine:
    def __init__(self) -> None:
        self.catalog = Catalog()
        self.outlet: Outlet | None = None

    def start(self, tx: Transaction, new: NewRun) -> tuple[RunRecord, bool]:
        """Returns the run, and whether it is new rather than the holder of the idempotency key."""
        version, workflow = new.version, new.version.workflow
        while True:
            mark = tx.mark()
            record = RunRecord(
                uuid=_time_ordered_uuid(tx.now),
                app_id=version.app_id,
                workflow=workflow.id,
                version_id=version.id,
                created_at=tx.now,
                open_steps=len(workflow.steps),
                key=new.key,
                idempotency_key=new.idempotency_key,
                params=new.params,
                parent=new.parent,
            )
            stored = StoredRun(tx, record, workflow)
            stored.run.note("run_started", actor=new.actor, version=version.number)
            if self.lacks_handler(tx, stored.run):
                flow.fail_to_spawn(stored.run, NO_HANDLER)
            else:
                flow.begin(stored.run)
            if self._save(tx, stored, push=True):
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
        if record is None:
            raise no_such_run()
        return record

    @contextmanager
    def reading_ahead(
        self, tx: Transaction, run_ids: Sequence[int], *, wait: bool = True
    ) -> Iterator[None]:
        """Lock and read runs that the block will edit, with two waits and not two for each."""
        if len(run_ids) > 1 and not tx.is_tracing_fault:
            versions = runs.lock_ahead(tx, dict.fromkeys(run_ids), wait=wait)
            small = [
                run_id
                for run_id, version_id in versions.items()
                if len(self.catalog.version(tx, version_id).workflow.steps) <= SMALL_WORKFLOW
            ]
            steps.load_ahead(tx, small)
        try:
            yield
        finally:
            tx.read_ahead.clear()

    @contextmanager
    def editing(self, tx: Transaction, record: RunRecord, *, push: bool = True) -> Iterator[Run]:
        """Change a locked run. With `push`, tasks that it makes ready are leased at once."""
        stored = StoredRun(tx, record, self.catalog.version(tx, record.version_id).workflow)
        yield stored.run
        self._save(tx, stored, push=push)

    def task_text(self, tx: Transaction, run: Run, step: StepRecord) -> str:
        return task_text(run, step, self.catalog.version(tx, run.record.version_id).number)

    def settle(self, tx: Transaction, queue: str, *, push: bool = True) -> bool:
        return concurrency.settle(tx, queue, lambda record: self.editing(tx, record, push=push))

    def settled(self, tx: Transaction, run: Run, *, push: bool) -> RunRecord:
        """A saved run, after a try at the queue that it has joined, so that a reply can tell."""
        # A child's parent is still being edited, and might be in that queue. A duty will do it.
        if run.queue_joined is None or run.record.parent is not None:
            return run.record
        self.settle(tx, run.queue_joined, push=push)
        return runs.get(tx, run.record.id) or run.record

    def lease(self, tx: Transaction, run: Run, step: StepRecord) -> bool:
        """Start a push of a step that is being edited, if it is due and there is a slot."""
        outlet = self.outlet
        if outlet is None or not attempts.may_start(run, step, "push"):
            return False
        token = attempts.new_token()
        if not outlet.reserve(tx, run.record.app_id, token, new_run=run.record.id == 0):
            return False
        attempts.start(run, step, token, outlet.holder)
        run.leased.append((step, outlet))
        return True

    def _save(self, tx: Transaction, stored: StoredRun, *, push: bool) -> bool:
        run = stored.run
        flow.advance(run)
        for step in list(run.changed_steps.values()) if push else ():
            # A task under a limit waits for its turn in its lane.
            if step.task and step.task.queue == "push" and step.task.lane is None:
                self.lease(tx, run, step)
        texts = [self.task_text(tx, run, step) for step, _ in run.leased]
        if not stored.save():
            return False
        for (step, outlet), text in zip(run.leased, texts, strict=True):
            tx.on_commit(partial(outlet.send, self._push(tx, run, step, text)))
        for child in run.unwanted_children:
            self._cancel_child(tx, run, child)
        return True

    def _cancel_child(self, tx: Transaction, parent: Run, child_uuid: str) -> None:
        record = self.lock(tx, parent.record.app_id, child_uuid)
        if record.status == "running":
            by = repairs.Intervention(
                f"run:{parent.record.uuid}", "its parent no longer waits for it"
            )
            with self.editing(tx, record) as child:
                child.places_left += parent.places_left
                repairs.cancel(child, by)

    def _push(self, tx: Transaction, run: Run, step: StepRecord, text: str) -> Push:
        assert step.task_id and step.task and step.task.token
        return Push(
            TaskRef(run.record.id, step.item, step.name),
            run.record.uuid,
            run.record.app_id,
            step.task_id,
            step.task.token,
            min(run.spec(step).timeout_seconds, MAX_PUSH_SECONDS),
            apps.handler(tx, run.record.app_id),
            text,
        )
