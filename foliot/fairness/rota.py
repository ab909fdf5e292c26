"""Taking turns: between workspaces, between a workspace's apps, and between an app's workflows."""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import TypeVar

from foliot.fairness.owners import Group, Owner

T = TypeVar("T")

_MOST_REMEMBERED = 30_000


class Rota:
    """Remembers who was served last. It only orders work, so a rollback need not undo it."""

    def __init__(self) -> None:
        self._clock = 0
        self._served_at: dict[Group, int] = {}
        self.turns: Counter[Owner] = Counter()

    def note_served(self, owner: Owner) -> None:
        if len(self._served_at) > _MOST_REMEMBERED:
            self._served_at.clear()
            self.turns.clear()
        self._clock += 1
        self.turns[owner] += 1
        for group in owner.groups:
            self._served_at[group] = self._clock

    def in_turn(
        self, waiting: Mapping[Owner, Iterable[T]], held: Callable[[Group], int] = lambda _: 0
    ) -> Iterator[T]:
        """One from each in turn, drawn only when it is asked for.

        Whoever holds least goes first, and then whoever was served longest ago.
        """

        def merged(owners: list[Owner], depth: int) -> Iterator[T]:
            if len(owners) == 1:
                return iter(waiting[owners[0]])
            members: defaultdict[Group, list[Owner]] = defaultdict(list)
            for owner in owners:
                members[owner[:depth]].append(owner)
            order = sorted(members, key=lambda group: (held(group), self._served_at.get(group, 0)))
            return _round_robin(deque(merged(members[group], depth + 1) for group in order))

        return merged(list(waiting), 1)


def _round_robin(sources: deque[Iterator[T]]) -> Iterator[T]:
    while sources:
        try:
            yield next(sources[0])
        except StopIteration:
            sources.popleft()
        else:
            sources.rotate(-1)
