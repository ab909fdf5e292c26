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
        due, without_room, next_at = self._survey(tx)
        chosen, in_full = self._choose(tx, due)
        left = self._lease(tx, chosen)
        # If that has emptied an app's lines, its next runs need not stand in them.
        self._outlet.backlogged -= in_full - {turn.owner.app for turn in left} - without_room
        return 0 if len(left) < len(chosen) else seconds_until(next_at, tx.now)

    def _survey(self, tx: Transaction) -> tuple[Heads, set[str], int | None]:
        """The lines that can move, the apps whose lines lack a slot, and when to look again."""
        heads, outlet = due_work.PUSHES.heads(tx), self._outlet
        owners = {line: self.engine.owners.of(tx, line.app_id, line.workflow) for line in heads}
        with_room = set(filter(outlet.slots.has_room_for, set(owners.values())))
        # An owner with no room is left out. The end of any push wakes this duty again.
        starts = due_work.starts(
            tx, {line: heads[line] for line in heads if owners[line] in with_room}
        )
        due = {line: heads[line] for line, at in starts.items() if at <= tx.now}
        waiting = (line for line, due_at in heads.items() if due_at <= tx.now)
        without_room = {line.app_id for line in waiting if owners[line] not in with_room}
        outlet.backlogged = without_room | {line.app_id for line in due}
        hopeful = (
            at
            for line, at in starts.items()
            if at > tx.now or outlet.bodies.has_room_for(owners[line])
        )
        return due, without_room, min(hopeful, default=None)

    def _choose(self, tx: Transaction, due: Heads) -> tuple[list[Turn], set[str]]:
        """About as many as there are slots for, and the apps of which that is all that is due."""
        slots, chosen, of_app = self._outlet.slots, [], Counter[str]()
        in_full = {line.app_id for line in due}

        def has_room(owner: Owner, _: Line) -> bool:
            if of_app[owner.app] >= slots.room_for(owner):
                in_full.discard(owner.app)
                return False
            return True

        most = self.store.batch_size(_PER_TICK)
        for turn in islice(self._turns.order(tx, due, most, has_room, slots.held_by), most):
            chosen.append(turn)
            of_app[turn.owner.app] += 1
        return chosen, in_full if len(chosen) < most else set()

    def _lease(self, tx: Transaction, chosen: list[Turn]) -> set[Turn]:
        """Returns those that are still in line."""
        left, refused = set(chosen), set()
        # A limit may let only the first one start.
        likely = [turn.row[0] for turn in chosen if not turn.line.limit_id]
        with self.engine.reading_ahead.unless_locked(tx, likely):
            for turn in chosen:
                if turn.line in refused or not self._outlet.slots.has_room_for(turn.owner):
                    continue
                outcome = offer_push(self.engine, tx, TaskRef(*turn.row))
                # Also after a refusal, or a line of tasks that are too large would keep the turn.
                self._turns.note_served(turn)
                if outcome == "moved":
                    left.discard(turn)
                elif outcome == "refused":
                    refused.add(turn.line)
                if len(left) < len(chosen) and tx.is_turn_over:
                    break
        return left
