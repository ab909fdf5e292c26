"""When a schedule ticks.

cronsim is asked only about wall-clock times with no zone. Its own handling of clock changes
depends on where a search starts and which way it goes, and every process must see the same ticks.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Literal
from zoneinfo import ZoneInfo

from cronsim import CronSim

from foliot.common.jsontext import Json

ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)
# The rarest line, 29 February on one weekday, can go 40 years without a tick.
_LOOK_BACK_MS = [60_000 * 4**power for power in range(14)]


def expand_alias(cron: str) -> str:
    return ALIASES.get(cron.strip().lower(), cron)


@dataclass(frozen=True)
class Schedule:
    cron: str
    timezone: str = "UTC"
    params: Mapping[str, Json] = field(default_factory=dict)
    overlap: Literal["skip", "allow"] = "skip"

    def next_after(self, at_ms: int) -> int | None:
        """The first tick strictly after `at_ms`, if there is one."""
        try:
            return min(self._candidates_after(at_ms), default=None)
        except OverflowError:  # The calendar ends with the year 9999.
            return None

    def latest_until(self, at_ms: int) -> int:
        """The last tick at or before `at_ms`. It bisects `next_after`, so the two cannot differ."""

        def due_after(start: int) -> int | None:
            tick = self.next_after(start)
            return tick if tick is not None and tick <= at_ms else None

        recent = (due_after(at_ms - span) for span in _LOOK_BACK_MS)
        latest = next((tick for tick in recent if tick is not None), None)
        if latest is None:
            raise ValueError("the schedule has never ticked")
        ceiling = at_ms
        while (following := due_after(latest)) is not None:
            middle = (following + ceiling) // 2
            later = due_after(middle)
            latest, ceiling = (following, middle) if later is None else (later, ceiling)
        return latest

    def _candidates_after(self, at_ms: int) -> Iterator[int]:
        """A few ticks after `at_ms`, the first among them."""
        zone = ZoneInfo(self.timezone)
        now = (_EPOCH + at_ms * _MILLISECOND).astimezone(zone)
        # If the clock is about to go back, times that it has already shown will come again.
        replayed = (_ms(now.replace(fold=1)) - at_ms) * _MILLISECOND
        walls = CronSim(expand_alias(self.cron), now.replace(tzinfo=None) - replayed)
        # A line for every hour names no time of day, and must not fall silent for an hour.
        every_hour = len(walls.hours) == 24
        for wall in walls:
            ticks = _showings(wall, zone) if every_hour else [_first_reached(wall, zone)]
            yield from (tick for tick in ticks if tick > at_ms)
            if ticks and ticks[0] > at_ms:
                return


def _showings(wall: datetime, zone: ZoneInfo) -> list[int]:
    """When the zone's clocks show this time: once, twice or never."""
    first, second = (_ms(wall.replace(tzinfo=zone, fold=fold)) for fold in (0, 1))
    return sorted({first, second}) if first <= second else []


def _first_reached(wall: datetime, zone: ZoneInfo) -> int:
    """When the zone's clocks first show this time, or jump over it."""
    while not (showings := _showings(wall, zone)):
        wall += timedelta(minutes=1)
    return showings[0]


def _ms(moment: datetime) -> int:
    return (moment - _EPOCH) // _MILLISECOND
