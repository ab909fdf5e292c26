"""Leases the pushes that are due: retries, and whatever found no slot when it became ready."""

from collections import Counter
from itertools import islice

from foliot.dispatch.duty import EngineDuty, seconds_until
from foliot.engine import topics
from foliot.engine.core import Engine
from foliot.engine.tasks.pushes import offer_push
from foliot.engine.tasks.turns import Turn, Turns
from foliot.fairness.owners import Owner
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.flow import due_work
from foliot.store.flow.due_work import Heads, Line
from foliot.store.runs.records import TaskRef

_PER_TICK = 64


class Pushes(EngineDuty):
    topics = (topics.PUSHES,)

    def __init__(self, store: Store, engine: Engine) -> None:
        super().__init__(store, engine)
        self._outlet = engine.outlet
        self._turns = Turns(due_work.PUSHES, engine.owners)

    def work(self, tx: Transaction) -> float:
        if not self._outlet.is_open:
            return seconds_until(None, tx.now)
        due, next_at = self._survey(tx)
        if not self._lease(tx, self._choose(tx, due)):
            return seconds_until(next_at, tx.now)
        # If that emptied an app's lines, its next runs need not stand in them.
        self._survey(tx)
        return 0

    def _survey(self, tx: Transaction) -> tuple[Heads, int | None]:
        """Notes who has a backlog. Returns the lines that can move, and when to look again."""
        heads, outlet = due_work.PUSHES.heads(tx), self._outlet
        owners = {line: self.engine.owners.of(tx, line.app_id, line.workflow) for line in heads}
        with_room = set(filter(outlet.slots.has_room_for, set(owners.values())))
        # An owner with no room is left out. The end of any push wakes this duty again.
        starts = due_work.starts(
            tx, {line: heads[line] for line in heads if owners[line] in with_room}
        )
        due = {line: heads[line] for line, at in starts.items() if at <= tx.now}
        outlet.backlogged = {
            line.app_id
            for line, due_at in heads.items()
            if line in due or (due_at <= tx.now and owners[line] not in with_room)
        }
        hopeful = (
            at
            for line, at in starts.items()
            if at > tx.now or outlet.bodies.has_room_for(owners[line])
        )
        return due, min(hopeful, default=None)

    def _choose(self, tx: Transaction, due: Heads) -> list[Turn]:
        """About as many as there are slots for."""
        slots, chosen, of_app = self._outlet.slots, [], Counter[str]()

        def has_room(owner: Owner, _: Line) -> bool:
            return of_app[owner.app] < slots.room_for(owner)

        most = self.store.batch_size(_PER_TICK)
        for turn in islice(self._turns.order(tx, due, most, has_room, slots.held_by), most):
            chosen.append(turn)
            of_app[turn.owner.app] += 1
        return chosen

    def _lease(self, tx: Transaction, chosen: list[Turn]) -> bool:
        has_moved, refused = False, set()
        # A limit may let only the first one start.
        likely = [turn.row[0] for turn in chosen if not turn.line.limit_id]
        with self.engine.reading_ahead.unless_locked(tx, likely):
            for turn in chosen:
                if turn.line in refused or not self._outlet.slots.has_room_for(turn.owner):
                    continue
                outcome = offer_push(self.engine, tx, TaskRef(*turn.row))
                # Also after a refusal, or a line of tasks that are too large would keep the turn.
                self._turns.note_served(turn)
                has_moved |= outcome == "moved"
                if outcome == "refused":
                    refused.add(turn.line)
                if has_moved and tx.is_turn_over:
                    break
        return has_moved
