"""Between a `Run` in memory and its rows."""

from collections.abc import Collection

from foliot import counters
from foliot.clock import SECOND
from foliot.engine import topics
from foliot.engine.run import Run, StepKey
from foliot.store import family, gates, history, items, pauses, places, runs, signals, steps
from foliot.store.models.flow import Place
from foliot.store.records import RunRecord, StepRecord, TaskRecord
from foliot.store.transaction import Transaction
from foliot.workflows.model import Limit, Workflow

MAX_PUSH_SECONDS = 300
"""How long a push waits for its answer, whatever the step's timeout."""

_PLACE_LANE = "#place "


def place_lane(place_id: int) -> str:
    """Where the attempts that a cancelled run left in flight are counted."""
    return f"{_PLACE_LANE}{place_id}"


def release_permits(tx: Transaction, token: str) -> None:
    """The attempt is over, whether or not it was still the current one."""
    for lane in gates.release(tx, token):
        if lane.startswith(_PLACE_LANE):
            places.update(tx, int(lane.removeprefix(_PLACE_LANE)), due_at=tx.now)
            tx.announce(topics.QUEUES)
        else:
            tx.announce(topics.PUSHES)
            tx.announce(topics.pulls(gates.app_of(lane)))


class StoredRun:
    """The `Source` of one run within one transaction, which also writes its changes back."""

    def __init__(self, tx: Transaction, record: RunRecord, workflow: Workflow) -> None:
        self._tx = tx
        self._record = record
        self._as_loaded = (record.status, record.ended_at, record.state_version, record.place)
        self._loaded_tasks: dict[StepKey, TaskRecord] = {}
        self._waiting_ancestors: list[Place] = []
        self._locked_children: set[str] = set()
        self.run = Run(record, workflow, tx.now, self)

    def params(self) -> str:
        return runs.load_params(self._tx, self._record.id)

    def steps(self) -> list[StepRecord]:
        return [self._loaded(step) for step in steps.load_all(self._tx, self._record.id)]

    def step(self, name: str, item: int) -> StepRecord | None:
        step = steps.load(self._tx, self._record.id, name, item)
        return self._loaded(step) if step else None

    def items(self, name: str) -> list[StepRecord]:
        stored = steps.load_items(self._tx, self._record.id, name, only_open=False)
        return [self._loaded(item) for item in stored]

    def input(self, name: str, item: int) -> str:
        return items.load_input(self._tx, self._record.id, name, item)

    def output(self, step: StepRecord) -> str:
        return steps.load_output(self._tx, self._record.id, step)

    def item_outputs(self, name: str) -> dict[int, str]:
        return items.load_outputs(self._tx, self._record.id, name)

    def drop_items(self, name: str) -> None:
        self._lock_unwanted_children()
        items.delete_all(self._tx, self._record.id, name)

    def is_paused(self, name: str) -> bool:
        return pauses.is_paused(self._tx, self._record.app_id, self._record.workflow, name)

    def pass_gate(self, lane: str, limit: Limit) -> bool:
        return gates.pass_through(self._tx, lane, limit.concurrency, limit.per_second)

    def release_permits(self, token: str) -> None:
        release_permits(self._tx, token)

    def ancestor_holds(self, queue: str) -> bool:
        parent = self._record.parent
        while parent is not None:
            run_id = runs.find_id(self._tx, self._record.app_id, parent.run_uuid)
            ancestor = runs.get(self._tx, run_id) if run_id else None
            assert ancestor is not None, "a family is purged as one"
            place = places.of_run(self._tx, ancestor.id) if ancestor.place else None
            if place and place.queue == queue and place.state == "waiting":
                runs.lock(self._tx, ancestor.id)  # It may be getting its turn right now.
                place = places.of_run(self._tx, ancestor.id)
            if place and place.queue == queue:
                if place.state == "holding":
                    return True
                self._waiting_ancestors.append(place)
            parent = ancestor.parent
        return False

    def take_signal(self, names: Collection[str]) -> tuple[str, str] | None:
        return signals.take_oldest(self._tx, self._record.id, names) if self._record.id else None

    def drop_signals(self, names: Collection[str]) -> None:
        signals.drop_stored(self._tx, self._record.id, names)

    def _loaded(self, step: StepRecord) -> StepRecord:
        if step.task is not None:
            self._loaded_tasks[step.name, step.item] = step.task
        return step

    def save(self) -> bool:
        """False, with nothing stored, for a new run whose idempotency key is taken."""
        tx, run, record = self._tx, self.run, self._record
        is_new = record.id == 0
        if run.unwanted_children:
            self._lock_unwanted_children()
        if is_new and not runs.insert(tx, record):
            return False
        if not is_new and run.events:
            self._update_run()
        if record.place == "waiting" and run.queue_joined and (rule := run.workflow.concurrency):
            displaces = is_new and rule.queue == "latest"
            places.join(tx, run.queue_joined, record.id, rule.limit, displaces=displaces)
            # An ancestor that went first would then wait for this run for ever.
            for place in self._waiting_ancestors:
                places.send_to_back(tx, place)
            tx.announce(topics.QUEUES)
        for step in run.removed_steps:
            steps.delete(tx, record.id, step)
        for key, step in run.changed_steps.items():
            self._save_step(key, step)
        if run.changed_inputs:
            items.save_inputs(tx, record.id, run.changed_inputs)
        for event in run.events:
            history.append(tx, record.id, event)
            if count := counters.AT_RUN_EVENT.get(event.type):
                tx.on_commit(count)
        return True

    def _lock_unwanted_children(self) -> None:
        """Before any task row: a child that is ending has its own lock, and wants that row."""
        for uuid in sorted(self.run.unwanted_children - self._locked_children):
            self._locked_children.add(uuid)
            family.lock(self._tx, uuid)

    def _update_run(self) -> None:
        tx, record = self._tx, self._record
        status, ended_at, state_version, place = self._as_loaded
        status_changed = (status, ended_at) != (record.status, record.ended_at)
        runs.update(
            tx,
            record,
            status_changed=status_changed,
            state_changed=state_version != record.state_version,
        )
        if not status_changed or record.status == "running":
            return
        tx.announce(topics.run_ended(record.uuid))
        if record.parent:
            family.wake_parent(tx, record.parent)
            tx.announce(topics.TIMERS)
        if place and (left := places.of_run(tx, record.id)):
            places.leave(tx, left)
            tx.announce(topics.QUEUES)
            self.run.places_left.append(left.id)
        for place_id in self.run.places_left if record.status == "cancelled" else ():
            for task in self._loaded_tasks.values():
                self._grant(task, place_lane(place_id))

    def _save_step(self, key: StepKey, step: StepRecord) -> None:
        tx, record = self._tx, self._record
        steps.save(tx, record, step, had_task=key in self._loaded_tasks)
        if key in self.run.changed_outputs:
            steps.save_output(tx, record.id, step, self.run.changed_outputs[key])
        if step.task is not None:
            topics.announce_task(tx, record.app_id, step.task)
            if step.task.lane:
                self._grant(step.task, step.task.lane)

    def _grant(self, task: TaskRecord, lane: str) -> None:
        if task.token is None or task.due_at is None:
            return
        expires_at = task.due_at
        if task.queue == "pushing":
            # A push starts its own clock a moment after it is leased.
            expires_at = min(expires_at, self._tx.now + MAX_PUSH_SECONDS * SECOND) + SECOND
        gates.grant(self._tx, task.token, lane, expires_at)
