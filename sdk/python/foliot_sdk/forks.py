"""Keeping sockets, locks and threads on their own side of a fork."""

import os
from collections.abc import Callable
from typing import Generic, TypeVar

T = TypeVar("T")


class PerProcess(Generic[T]):
    """A value that each process makes for itself. Two threads may both call `make`; one wins."""

    def __init__(self, make: Callable[[], T]) -> None:
        self._make = make
        # A child keeps its parent's value untouched: freeing it could close what both share.
        self._by_pid: dict[int, T] = {}

    def get(self) -> T:
        pid = os.getpid()
        if pid not in self._by_pid:
            self._by_pid.setdefault(pid, self._make())
        return self._by_pid[pid]
