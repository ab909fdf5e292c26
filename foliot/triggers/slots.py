"""The limit on deliveries being handled at once in a process."""

# A share stops once it holds this many times what it would leave free: 224 of 256 on its own.
_SHARE_TO_FREE = 7


class Slots:
    """Counts deliveries in hand. A share is a workspace; None, the operator's files, has no cap."""

    def __init__(self, limit: int) -> None:
        self._free = limit
        self._held: dict[str | None, int] = {}

    def take(self, share: str | None) -> bool:
        held = self._held.get(share, 0)
        over_share = share is not None and held > _SHARE_TO_FREE * (self._free - 1)
        if not self._free or over_share:
            return False
        self._free -= 1
        self._held[share] = held + 1
        return True

    def give_back(self, share: str | None) -> None:
        self._free += 1
        self._held[share] -= 1
        if not self._held[share]:
            del self._held[share]
