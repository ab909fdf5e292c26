"""A server with a cap on its memory and on its life, and a record of the most memory it held."""

import os
import re
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

from bench.usage import family
from tests.support.process import Process, foliot

CAP_BYTES = 2 * 10**9

_SAMPLE_SECONDS = 0.25
_HIGH_WATER = re.compile(r"VmHWM:\s*(\d+) kB")
_TROUBLE = re.compile(r"^.*(?:MemoryError|WORKER TIMEOUT|was sent SIG).*$", re.MULTILINE)


class CappedServer:
    """It may be stopped and started again. Its time limit and its peak cover every start."""

    def __init__(self, folder, environ, limit_seconds):
        self.folder = folder
        self._environ = environ | {"FOLIOT_HANDLER_ALLOW_CIDRS": "127.0.0.1/32"}
        self._give_up_at = time.monotonic() + limit_seconds
        self._closed = threading.Event()
        self._watcher = threading.Thread(target=self._watch)
        self._process = None
        self._log = ""
        self.peak_bytes = 0

    def start(self, *arguments, **variables):
        # Each process inherits the limit, which is on its address space.
        capped = ["sh", "-c", f'ulimit -v {CAP_BYTES // 1024} && exec "$@"', "sh"]
        command = [*capped, *foliot("serve", "--port", 0, *arguments)]
        self._process = Process(command, self.folder, env=self._environ | variables)
        self.pid, self.port = self._process.pid, self._process.port
        self.url = f"http://127.0.0.1:{self.port}"

    def stop(self):
        if process := self._process:
            self._note_peak(process)
            self._process = None
            with process:
                _kill(process)
                process.wait_for_exit()  # Of the worker too, which has the database open.
            self._log += process.log

    @property
    def out_of_time(self):
        return time.monotonic() > self._give_up_at

    def trouble(self):
        """After `stop`: the log's first line about memory running out or a worker being ended."""
        found = _TROUBLE.search(self._log)
        return found and found[0].strip()

    def _watch(self):
        while not self._closed.wait(_SAMPLE_SECONDS):
            if process := self._process:
                self._note_peak(process)
                if self.out_of_time:
                    _kill(process)  # Which also breaks every call that waits for it.

    def _note_peak(self, process):
        """The kernel keeps each process's peak, so a spike between two samples still counts."""
        with suppress(psutil.NoSuchProcess, FileNotFoundError, ProcessLookupError):
            reports = [Path(f"/proc/{each.pid}/status").read_text() for each in family(process.pid)]
            kibibytes = sum(map(int, _HIGH_WATER.findall("".join(reports))))
            self.peak_bytes = max(self.peak_bytes, 1024 * kibibytes)

    def __enter__(self):
        self._watcher.start()
        return self

    def __exit__(self, *_):
        self._closed.set()
        self._watcher.join()
        self.stop()


def _kill(process):
    with suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)
