"""Counts that add up over the processes of one machine, and outlive each of them.

A process counts in a small memory-mapped file that it has locked. When it dies the lock is freed,
and the next process to start goes on counting in that file. So nothing is lost to `kill -9`, and
nothing needs cleaning up: prometheus-client's own files need a master to do that, and would leave
out a `listen` server beside this one. A count here also measures a tenth of the time of one there.
"""

import fcntl
import itertools
import mmap
import os
import zlib
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import Final

_CELL: Final = "Q"
_MICROSECONDS = 1_000_000


class Tally:
    """For the greenlets of one thread. It is private to the process until `share_through`."""

    def __init__(self) -> None:
        self.cells: array[int] | memoryview = array(_CELL)
        self._names: list[str] = []
        self._file: Path | None = None

    def new_cell(self, name: str) -> int:
        self._names.append(name)
        self.cells = array(_CELL, [*self.cells, 0])
        return len(self._names) - 1

    def share_through(self, folder: Path) -> None:
        """Call once, when every cell is made and before anything is counted. Raises OSError."""
        for each in (folder.parent, folder):
            each.mkdir(mode=0o700, parents=True, exist_ok=True)
        # A release that counts other things must not read these cells as its own.
        layout = zlib.crc32(" ".join(self._names).encode())
        file, descriptor = _lock_free_file(folder, f"{layout:08x}")
        size = memoryview(self.cells).nbytes
        with open(descriptor, "ab") as opened:
            # Real zeros: on a full disk, the first count in a hole would end the process.
            opened.write(bytes(max(0, size - opened.tell())))
            opened.flush()
            # The map has its own copy of the descriptor, which keeps the lock.
            self.cells = memoryview(mmap.mmap(descriptor, size)).cast(_CELL)
        self._file = file

    def totals(self) -> list[int]:
        rows, size = [self.cells.tolist()], memoryview(self.cells).nbytes
        for file in self._file.parent.glob(f"{self._file.stem}.*") if self._file else ():
            # A shorter one is being made at this moment.
            if file != self._file and file.stat().st_size == size:
                rows.append(_read_cells(file))
        return [sum(column) for column in zip(*rows, strict=True)]


def _lock_free_file(folder: Path, stem: str) -> tuple[Path, int]:
    numbers = itertools.count()
    while True:
        file = folder / f"{stem}.{next(numbers)}"
        descriptor = os.open(file, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o600)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(descriptor)
        else:
            return file, descriptor


def _read_cells(file: Path) -> list[int]:
    # Mapped, since `read` may copy half of a cell before a change and half after it.
    with (
        file.open("rb") as opened,
        mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as mapped,
        memoryview(mapped).cast(_CELL) as cells,
    ):
        return cells.tolist()


class Counter:
    def __init__(self, tally: Tally, name: str, meaning: str, **label: Sequence[str]) -> None:
        """It has at most one label, given with every value that it can take."""
        self.name, self.meaning, self.labels = name, meaning, list(label)
        self._tally = tally
        [values] = label.values() or [[""]]
        self._cells = {value: tally.new_cell(f"{name}:{value}") for value in values}

    def add(self, value: str = "") -> None:
        self._tally.cells[self._cells[value]] += 1

    def read(self, totals: Sequence[int]) -> dict[str, int]:
        return {value: totals[cell] for value, cell in self._cells.items()}


class Histogram:
    def __init__(self, tally: Tally, name: str, meaning: str, bounds: Sequence[float]) -> None:
        self.name, self.meaning = name, meaning
        self._tally = tally
        self._bounds = bounds
        self._names = [*(str(float(bound)) for bound in bounds), "+Inf"]
        self._cells = [tally.new_cell(f"{name}:{bound}") for bound in self._names]
        self._sum = tally.new_cell(f"{name}:sum")

    def observe(self, seconds: float) -> None:
        cells = self._tally.cells
        cells[self._cells[bisect_left(self._bounds, seconds)]] += 1
        cells[self._sum] += int(seconds * _MICROSECONDS)

    def read(self, totals: Sequence[int]) -> tuple[list[tuple[str, int]], float]:
        """How many took up to each bound, and the seconds that all took together."""
        counts = itertools.accumulate(totals[cell] for cell in self._cells)
        return list(zip(self._names, counts, strict=True)), totals[self._sum] / _MICROSECONDS
