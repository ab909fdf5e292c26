"""The order in which due work is taken."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from foliot.fairness.owners import Group, Owner
from foliot.fairness.rota import Rota
from foliot.store.db.dialect import Row
from foliot.store.db.transaction import Transaction
from foliot.store.flow.due_work import DueWork, Heads, Line
from foliot.store.tenants.owners import Owners


class Turn(NamedTuple):
    owner: Owner
    line: Line
    row: Row


class Turns:
    """Workspaces, their apps and their workflows take turns, as `Rota` says.

    A workflow's turns go alternately to its oldest work and to that of its least crowded run. So
    no work is passed for ever, a large run holds back no small one, and a run's items keep their
    order.
    """

    def __init__(self, work: DueWork, owners: Owners) -> None:
        self._work = work
        self._owners = owners
        self._rota = Rota()

    def note_served(self, turn: Turn) -> None:
        self._rota.note_served(turn.owner)

    def order(
        self,
        tx: Transaction,
        heads: Heads,
        per_line: int,
        is_wanted: Callable[[Owner, Line], bool] = lambda *_: True,
        held: Callable[[Group], int] = lambda _: 0,
    ) -> Iterator[Turn]:
        """The work that is due in these lines. A line is left once it is not wanted."""
        by_owner: defaultdict[Owner, Heads] = defaultdict(dict)
        for line in sorted(
            (line for line in heads if heads[line] <= tx.now), key=heads.__getitem__
        ):
            by_owner[self._owners.of(tx, line.app_id, line.workflow)][line] = heads[line]

        def of_workflow(owner: Owner, lines: Heads) -> Iterator[Turn]:
            rows: dict[Line, Iterator[Row]] = {}
            firsts: dict[Line, Row | None] = {}
            by_age = self._rota.turns[owner] % 2 == 0
            while lines:
                line = min(lines, key=lambda at: (0 if by_age else at.crowd, lines[at], at.crowd))
                if not is_wanted(owner, line):
                    lines = {other: at for other, at in lines.items() if is_wanted(owner, other)}
                    continue
                if line not in rows:
                    rows[line] = iter(self._work.due(tx, line, per_line))
                    firsts[line] = next(rows[line], None)
                if first := firsts[line]:
                    yield Turn(owner, line, first[1:])
                    by_age = not by_age
                    # Only now, since which key is next depends on what became of this task.
                    first = firsts[line] = next(rows[line], None)
                if first:
                    lines[line] = first[0]
                else:
                    del lines[line]

        waiting = {owner: of_workflow(owner, lines) for owner, lines in by_owner.items()}
        return self._rota.in_turn(waiting, held)
