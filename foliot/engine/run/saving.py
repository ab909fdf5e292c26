"""Between a `Run` in memory and its rows."""

from foliot.common import counters
from foliot.common.clock import SECOND, milliseconds
from foliot.engine import topics
from foliot.engine.catalog import Catalog
from foliot.engine.run.rows import RunSource, limit_of_place, task_row
from foliot.engine.run.run import Run, StepKey
from foliot.store.db.transaction import Transaction
from foliot.store.flow import concurrency, key_turns, limits
from foliot.store.flow.due_work import line_text
from foliot.store.runs import family, history, items, kept_states, reminders, runs, steps
from foliot.store.runs.records import RunRecord, StepRecord, TaskRecord
from foliot.workflows.model.workflow import Workflow

MAX_PUSH_SECONDS = 300
"""How long a push waits for its answer, whatever the step's timeout."""


def deadline_of(record: RunRecord, workflow: Workflow) -> int | None:
    if workflow.timeout_seconds is None or record.status != "running" or record.undoing:
        return None
    return (record.reopened_at or record.created_at) + milliseconds(workflow.timeout_seconds)


class StoredRun:
    """One run within one transaction, which writes its changes back."""

    def __init__(
        self, tx: Transaction, catalog: Catalog, record: RunRecord, workflow: Workflow | None = None
    ) -> None:
        workflow = workflow or catalog.version(tx, record.version_id).workflow
        self._tx = tx
        self._record = record
        self._as_loaded = (record.status, record.ended_at, record.state_version, record.place)
        self._deadline = deadline_of(record, workflow)
        self._was_undoing = record.undoing is not None
        self._source = RunSource(tx, record, catalog)
        self.loaded_tasks = self._source.loaded_tasks
        self.children_to_cancel: dict[str, tuple[int, str]] = {}
        """Once it is saved: the id and the workflow of each."""
        self.run = Run(record, workflow, tx.now, self._source, catalog.kinds)

    def save(self) -> bool:
        """False, with nothing stored, for a new run whose idempotency key is taken."""
        tx, run, record = self._tx, self.run, self._record
        is_new = record.id == 0
        if run.unwanted_children:
            self.children_to_cancel = self._source.lock_children(run.unwanted_children)
        if is_new and not runs.insert(tx, record):
            return False
        tx.begin_saving(record.id)
        if not is_new and (run.events or run.changed_steps or record.undoing):
            self._update_run()
        if record.place == "waiting" and run.queue_joined:
            line = line_text(record.app_id, record.workflow)
            concurrency.join(tx, run.queue_joined, line, record.id)
            # An ancestor that went first would then wait for this run for ever.
            for place in self._source.waiting_ancestors:
                concurrency.send_to_back(tx, place)
            tx.announce(topics.CONCURRENCY)
        for step in run.removed_steps:
            steps.delete(tx, record.id, step)
        for key, step in run.changed_steps.items():
            self._save_step(key, step)
        if not is_new and record.state_version != self._as_loaded[2]:
            # After the steps, so that the task that changed the state no longer counts.
            kept_states.keep_if_needed(tx, record.id, self._as_loaded[2])
            runs.update_state(tx, record)
        if run.new_output is not None or run.was_reopened:
            steps.save_run_output(tx, record.id, run.new_output)
        self._save_reminders(is_new)
        if run.changed_inputs:
            items.save_inputs(tx, record.id, run.changed_inputs)
        history.append(tx, record.id, run.events)
        for event in run.events:
            if count := counters.AT_RUN_EVENT.get(event.type):
                tx.on_commit(count)
        self._source.tracing.note_change(tx, self)
        return True

    def _update_run(self) -> None:
        tx, record = self._tx, self._record
        status, ended_at, _, place = self._as_loaded
        status_changed = (status, ended_at) != (record.status, record.ended_at)
        runs.update(tx, record, status_changed=status_changed)
        if not status_changed or record.status == "running":
            return
        tx.announce(topics.run_ended(record.uuid))
        if record.parent:
            family.wake_parent(tx, record.parent)
            tx.announce(topics.TIMERS)
        if place and (left := concurrency.of_run(tx, record.id)):
            concurrency.leave(tx, left)
            tx.announce(topics.CONCURRENCY)
            self.run.places_left.append(left.id)
        for place_id in self.run.places_left if self.run.was_cut_short else ():
            for task, _, _ in self._source.loaded_tasks.values():
                self._grant(task, limit_of_place(place_id))

    def _save_reminders(self, is_new: bool) -> None:
        run, record = self.run, self._record
        deadline = deadline_of(record, run.workflow)
        if deadline != (None if is_new else self._deadline):
            self._remind(reminders.DEADLINE, deadline)
        if run.look_at_children_at is not None or (
            self._was_undoing and record.status != "running"
        ):
            self._remind(reminders.CHILDREN, run.look_at_children_at)

    def _remind(self, name: str, due_at: int | None) -> None:
        tx, app_id, workflow = self._tx, self._record.app_id, self._record.workflow
        if due_at is None:
            reminders.drop(tx, self._record.id, name)
            return
        line = line_text(app_id, workflow)
        reminders.put(
            tx, self._record.id, name, due_at, app_id=app_id, workflow=workflow, line=line
        )
        topics.announce_task(tx, TaskRecord("waiting", due_at))

    def _save_step(self, key: StepKey, step: StepRecord) -> None:
        tx, record = self._tx, self._record
        steps.save(tx, record, step)
        if key in self.run.changed_outputs:
            steps.save_output(tx, record.id, step, self.run.changed_outputs[key])
        # A child's end, a pause and a resume change the row without this run's lock. Writing it
        # again as it was read would undo that.
        loaded = self._source.loaded_tasks.get(key)
        if task_row(step) == loaded:
            return
        steps.save_task(tx, record, step)
        sent_version = loaded and loaded[0].state_version
        if sent_version is not None and sent_version < self._as_loaded[2]:
            kept_states.drop_unless_needed(tx, record.id, sent_version)
        if step.task is not None:
            topics.announce_task(tx, step.task)
            if step.task.limit_id:
                self._grant(step.task, step.task.limit_id)
                self._move_key_on(step.task, step.task.limit_id, loaded[0] if loaded else None)

    def _move_key_on(self, task: TaskRecord, limit_id: str, before: TaskRecord | None) -> None:
        if task.token is None or not limits.is_keyed(limit_id):
            return
        if before is None or before.token != task.token:
            key_turns.note_start(self._tx, limit_id)
        elif before.phase != task.phase:  # It was deferred, so its permit may expire sooner.
            key_turns.hasten(self._tx, limit_id)

    def _grant(self, task: TaskRecord, limit_id: str) -> None:
        if task.token is None or task.due_at is None:
            return
        expires_at = task.due_at
        if task.phase == "pushing":
            # A push starts its own clock a moment after it is leased.
            expires_at = min(expires_at, self._tx.now + MAX_PUSH_SECONDS * SECOND) + SECOND
        limits.grant(self._tx, task.token, limit_id, expires_at)
