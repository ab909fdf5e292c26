"""A run's rows in the database, as its `Run` asks for them."""

from collections.abc import Collection

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.engine import topics
from foliot.engine.catalog import Catalog, rule_of
from foliot.engine.run.run import StepKey
from foliot.store.db.dialect import Row
from foliot.store.db.transaction import Transaction
from foliot.store.flow import concurrency, key_turns, limits, pauses
from foliot.store.models.calls import Link
from foliot.store.models.flow import Place
from foliot.store.runs import (
    calls,
    family,
    history,
    items,
    kept_states,
    links,
    runs,
    signals,
    steps,
)
from foliot.store.runs.calls import Calls
from foliot.store.runs.family import Member
from foliot.store.runs.records import Failure, RunRecord, StepRecord, TaskRecord
from foliot.store.runs.signals import Stored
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
            if limits.is_keyed(limit_id):
                key_turns.hasten(tx, limit_id)
            tx.announce(topics.PUSHES)
            tx.announce(topics.PULLS)
    return place_ids


def result_of(tx: Transaction, child: RunRecord) -> str | Failure:
    """What an ended child gives the step or the call that waits for it."""
    if child.status == "completed":
        output = steps.load_run_output(tx, child.id)
        more = "" if output is None else f',"output":{output}'
        return f'{{"runId":"{child.uuid}","state":{runs.state_of(tx, child)}{more}}}'
    if child.status == "cancelled" or child.failure is None:
        return Failure("child_failed", f"child run {child.uuid} was cancelled")
    error_class = "undo_failed" if child.failure.error_class == "undo_failed" else "child_failed"
    return Failure(error_class, f"child run {child.uuid} failed: {child.failure.message}")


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
        self.link_base = catalog.link_base
        self.tracing = catalog.tracing
        self.signals_taken: list[str] = []
        self.waiting_ancestors: list[Place] = []
        self._locked_children: set[str] = set()
        self._running_children: dict[str, tuple[int, str]] = {}

    def params(self) -> str:
        return runs.params_of(self._tx, self._record)

    def state(self, version: int | None = None) -> str:
        """The present one, unless an earlier version is asked for and has been kept."""
        kept = None
        if version is not None and version != self._record.state_version:
            kept = kept_states.load(self._tx, self._record.id, version)
        return kept or runs.state_of(self._tx, self._record)

    def release_kept_states(self) -> None:
        kept_states.release_all(self._tx, self._record.id)

    def steps(self) -> list[StepRecord]:
        return self._loaded(steps.load_all(self._tx, self._record.id))

    def step(self, name: str, item: int) -> StepRecord | None:
        step = steps.load(self._tx, self._record.id, name, item)
        return self._loaded([step])[0] if step else None

    def items(self, name: str) -> list[StepRecord]:
        return self._loaded(steps.load_items(self._tx, self._record.id, name, only_open=False))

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

    def pass_limit(
        self, step: str, limit_id: str, limit: Limit, *, has_permit: bool = False
    ) -> bool:
        limit = self._catalog.limit_in_force(self._tx, self._record, step, limit)
        return limits.pass_through(self._tx, limit_id, rule_of(limit), has_permit=has_permit)

    def hold_limit(self, step: str, limit_id: str, limit: Limit, until: int) -> None:
        if self._catalog.limit_in_force(self._tx, self._record, step, limit).hold:
            limits.hold(self._tx, limit_id, until)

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

    def calls(self, step: StepRecord) -> Calls:
        return Calls(self._tx, self._record.id, step.name, step.item)

    def waiting_calls(self, name: str, signal: str) -> list[Row]:
        return calls.waits_for(self._tx, self._record.id, name, signal)

    def add_link(
        self, token: str, step: StepRecord, call_number: int, address: str, signal: str
    ) -> None:
        holder = {"run": self._record.id, "name": step.name, "item": step.item}
        links.add(
            self._tx, token=token, call_number=call_number, address=address, signal=signal, **holder
        )

    def links_given_to(self, name: str) -> list[Link]:
        return links.given_to(self._tx, self._record.id, name)

    def revoke_links(self, name: str, item: int | None, from_call: int = 0) -> None:
        links.revoke(self._tx, self._record.id, name, item, from_call)

    def ended_children(self, uuids: list[str]) -> dict[str, tuple[int, int]]:
        return family.ended_among(self._tx, uuids)

    def result_of_child(self, run_id: int) -> str | Failure:
        child = runs.get(self._tx, run_id)
        assert child is not None, "a family is purged as one"
        return result_of(self._tx, child)

    def has_running_child(self) -> bool:
        return family.has_running_child(self._tx, self._record)

    def has_descendant_that_undoes(self) -> bool:
        versions = {each.version_id for each in self.descendants() if each.status == "running"}
        return any(self._catalog.version(self._tx, each).workflow.undo_of for each in versions)

    def descendants(self) -> list[Member]:
        return family.descendants(self._tx, self._record)

    def who_cancelled(self) -> tuple[str | None, dict[str, Json]]:
        """The actor and the details of the event with which undoing began."""
        self._tx.flush()
        event = history.latest(self._tx, self._record.id, "undo_started")
        return (event.actor, jsontext.load(event.detail or "{}")) if event else (None, {})

    def stored_signals(self) -> list[Stored]:
        return signals.stored(self._tx, self._record.id) if self._record.id else []

    def take_signal(self, names: Collection[str], address: str) -> tuple[str, str] | None:
        run_id = self._record.id
        signal = signals.take_oldest(self._tx, run_id, names, address) if run_id else None
        if signal:
            self.signals_taken.append(signal[0])
        return signal

    def drop_signals(self, names: Collection[str]) -> None:
        signals.drop_stored(self._tx, self._record.id, names)

    def _loaded(self, loaded: list[StepRecord]) -> list[StepRecord]:
        for step in loaded:
            if step.task and (row := task_row(step)):
                self.loaded_tasks[step.name, step.item] = row
        return loaded
