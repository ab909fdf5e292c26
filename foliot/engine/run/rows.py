"""A run's rows in the database, as its `Run` asks for them."""

from collections.abc import Collection

from foliot.engine import topics
from foliot.engine.catalog import Catalog
from foliot.engine.run.run import StepKey
from foliot.store.db.transaction import Transaction
from foliot.store.flow import concurrency, limits, pauses
from foliot.store.models.flow import Place
from foliot.store.runs import family, items, runs, signals, steps
from foliot.store.runs.records import RunRecord, StepRecord, TaskRecord
from foliot.workflows.model.workflow import Limit

_PLACE_PREFIX = "#place "


def limit_of_place(place_id: int) -> str:
    """A cancelled run's attempts in flight hold permits of this limit, to keep its place taken."""
    return f"{_PLACE_PREFIX}{place_id}"


def release_permits(tx: Transaction, token: str) -> list[int]:
    """The attempt is over, whether or not it was still the current one.

    Returns the places in concurrency queues that it was keeping taken.
    """
    place_ids = []
    for limit_id in limits.release(tx, token):
        if limit_id.startswith(_PLACE_PREFIX):
            place_ids.append(int(limit_id.removeprefix(_PLACE_PREFIX)))
            concurrency.hasten(tx, place_ids[-1])
            tx.announce(topics.CONCURRENCY)
        else:
            tx.announce(topics.PUSHES)
            tx.announce(topics.PULLS)
    return place_ids


def task_row(step: StepRecord) -> tuple[TaskRecord, str | None, int] | None:
    """All that a step's row in the task table is made from."""
    return step.task and (step.task, step.task_id, step.setbacks)


class RunSource:
    """The `Source` of one run within one transaction.

    It must not refer to its `Run`: a cycle would keep the payloads until the collector came.
    """

    def __init__(self, tx: Transaction, record: RunRecord, catalog: Catalog) -> None:
        self._tx = tx
        self._catalog = catalog
        self._record = record
        self.loaded_tasks: dict[StepKey, tuple[TaskRecord, str | None, int]] = {}
        self.waiting_ancestors: list[Place] = []
        self._locked_children: set[str] = set()
        self._running_children: dict[str, tuple[int, str]] = {}

    def params(self) -> str:
        return runs.params_of(self._tx, self._record)

    def state(self) -> str:
        return runs.state_of(self._tx, self._record)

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

    def lock_children(self, uuids: set[str]) -> dict[str, tuple[int, str]]:
        """Call it before changing a task row: a child that is ending holds its own lock and then
        writes that row, so the other order could deadlock.

        Returns the id and the workflow of each child that was running when it was locked.
        """
        more = sorted(uuids - self._locked_children)
        self._locked_children.update(more)
        self._running_children |= family.lock_running(self._tx, more)
        return self._running_children

    def drop_items(self, name: str) -> None:
        items.delete_all(self._tx, self._record.id, name)

    def is_paused(self, name: str) -> bool:
        return pauses.is_paused(self._tx, self._record.app_id, self._record.workflow, name)

    def pass_limit(self, step: str, limit_id: str, limit: Limit) -> bool:
        limit = self._catalog.limit_in_force(self._tx, self._record, step, limit)
        return limits.pass_through(self._tx, limit_id, limit.concurrency, limit.per_second)

    def release_permits(self, token: str) -> None:
        release_permits(self._tx, token)

    def ancestor_holds(self, queue: str) -> bool:
        parent = self._record.parent
        while parent is not None:
            run_id = runs.find_id(self._tx, self._record.app_id, parent.run_uuid)
            ancestor = runs.get(self._tx, run_id) if run_id else None
            assert ancestor is not None, "a family is purged as one"
            place = concurrency.of_run(self._tx, ancestor.id) if ancestor.place else None
            if place and place.queue == queue and place.state == "waiting":
                runs.lock(self._tx, ancestor.id)  # It may be getting its turn right now.
                place = concurrency.of_run(self._tx, ancestor.id)
            if place and place.queue == queue:
                if place.state == "holding":
                    return True
                self.waiting_ancestors.append(place)
            parent = ancestor.parent
        return False

    def take_signal(self, names: Collection[str]) -> tuple[str, str] | None:
        return signals.take_oldest(self._tx, self._record.id, names) if self._record.id else None

    def drop_signals(self, names: Collection[str]) -> None:
        signals.drop_stored(self._tx, self._record.id, names)

    def _loaded(self, step: StepRecord) -> StepRecord:
        if row := task_row(step):
            self.loaded_tasks[step.name, step.item] = row
        return step
