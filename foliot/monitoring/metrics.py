"""The text of /metrics: this machine's counters, and gauges from the database."""

import math
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from gevent.lock import Semaphore

from foliot.common import counters
from foliot.common.clock import SECOND
from foliot.dispatch.pushing.rescue import SILENCE
from foliot.errors import Unavailable
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.flow import processes
from foliot.store.monitoring import workload
from foliot.store.monitoring.workload import Workload

if TYPE_CHECKING:
    from prometheus_client import Metric

CONTENT_TYPE = "text/plain; version=0.0.4; charset=utf-8"
FRESH_SECONDS = 5
"""Anyone may ask, so however often they do, the database is read at most once in this time."""


class _Reading(NamedTuple):
    workload: Workload
    live_processes: int


class Metrics:
    """Imports prometheus-client at the first scrape, which many servers never get."""

    def __init__(self, store: Store) -> None:
        self.clock = time.monotonic
        self._store = store
        self._reading: _Reading | None = None
        self._read_at = -math.inf
        self._turn = Semaphore()

    def text(self) -> bytes:
        from prometheus_client import generate_latest

        return generate_latest(self)

    def collect(self) -> list["Metric"]:
        reading = self._recent_reading()
        return [*_counts(), *_gauges(reading)]

    def _recent_reading(self) -> _Reading | None:
        """None while the database is away."""
        with self._turn:
            if self.clock() - self._read_at >= FRESH_SECONDS:
                self._reading = None
                try:
                    with suppress(Unavailable):
                        self._reading = self._store.read(_read)
                finally:
                    self._read_at = self.clock()
            return self._reading


def _read(tx: Transaction) -> _Reading:
    live = sum(tx.now - seen_at <= SILENCE for seen_at in processes.last_seen(tx).values())
    return _Reading(workload.measure(tx), live)


def _counts() -> Iterator["Metric"]:
    from prometheus_client.core import CounterMetricFamily, HistogramMetricFamily

    totals = counters.TALLY.totals()
    for counter in counters.COUNTERS:
        family = CounterMetricFamily(counter.name, counter.meaning, labels=counter.labels)
        for value, count in counter.read(totals).items():
            family.add_metric([value] if counter.labels else [], count)
        yield family
    durations = counters.PUSH_SECONDS
    yield HistogramMetricFamily(durations.name, durations.meaning, *durations.read(totals))


def _gauges(reading: _Reading | None) -> Iterator["Metric"]:
    from prometheus_client.core import GaugeMetricFamily

    def labelled(name: str, meaning: str, label: str, values: Mapping[str, float]) -> "Metric":
        family = GaugeMetricFamily(name, meaning, labels=[label])
        for value, number in values.items():
            family.add_metric([value], number)
        return family

    yield GaugeMetricFamily(
        "foliot_database_up", "1 if the database could be read.", int(reading is not None)
    )
    if reading is None:
        return
    yield GaugeMetricFamily(
        "foliot_processes", "Processes that dispatch, on every node.", reading.live_processes
    )
    yield labelled(
        "foliot_tasks",
        f"Open tasks of all apps. Counting stops at {workload.MOST_COUNTED} in a queue.",
        "state",
        reading.workload.tasks,
    )
    yield labelled(
        "foliot_oldest_due_task_age_seconds",
        "For how long the oldest task that could start has been due.",
        "queue",
        {queue: ms / SECOND for queue, ms in reading.workload.overdue_ms.items()},
    )
