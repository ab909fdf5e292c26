"""Processes that cannot outlive this one."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

# However this process ends, even by `kill -9`, its end of the pipe closes and `read` returns.
_KILL_GROUP_ON_HANG_UP = 'read _; kill -s KILL -- "-$0" 2>/dev/null'


class Child:
    """A program in a process group of its own, which Ctrl-C does not reach."""

    def __init__(
        self,
        command: Sequence[str],
        environ: Mapping[str, str],
        on_line: Callable[[str], None],
        *,
        folder: Path | None = None,
        sockets: Sequence[int] = (),
        is_shell: bool = False,
    ) -> None:
        self._is_shell = is_shell
        self._process = subprocess.Popen(
            command,
            env=environ,
            cwd=folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            errors="replace",
            pass_fds=sockets,
            start_new_session=True,
        )
        self._guard = subprocess.Popen(
            ["/bin/sh", "-c", _KILL_GROUP_ON_HANG_UP, str(self._process.pid)],
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
        self._reader = threading.Thread(target=self._read, args=[on_line], daemon=True)
        self._reader.start()

    @property
    def status(self) -> int | None:
        return self._process.poll()

    def stop(self, number: signal.Signals, patience: float) -> None:
        """Whatever it started goes too."""
        if self._is_shell:
            # A shell passes no signal on, and ends before its programs. They end its output.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self._process.pid, number)
            self._reader.join(patience)
        else:
            self._process.send_signal(number)
            with suppress(subprocess.TimeoutExpired):
                self._process.wait(patience)
        self._guard.communicate()
        self._process.wait()
        self._reader.join(patience)

    def _read(self, on_line: Callable[[str], None]) -> None:
        assert self._process.stdout
        with self._process.stdout as output:
            for line in output:
                on_line(line.rstrip("\n"))


def python_module(*arguments: str) -> list[str]:
    # -P: a user's `secrets.py` must not replace the standard one.
    return [sys.executable, "-P", "-u", "-m", *arguments]


def foreign_environ() -> dict[str, str]:
    """Settings that are meant for a real server, above all its database, must not reach these."""
    return {name: value for name, value in os.environ.items() if not name.startswith("FOLIOT_")}
