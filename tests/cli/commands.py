"""Running `foliot`, in this process or at a real terminal, and runs to use it on."""

import json
import os
import pty
import re
import select
import shlex
import signal
import subprocess
import termios
from contextlib import contextmanager
from pathlib import Path

from click.testing import CliRunner

from foliot.cli import main
from tests.support.process import foliot

PULL = {"dispatch": "pull"}
TWO_STEPS = {"pack": PULL, "ship": {**PULL, "depends_on": ["pack"]}}
PATIENCE = 30


def failed_run(app, message="no boxes", **more):
    """Of a workflow that the caller has registered with `TWO_STEPS`."""
    run_id = app.start(**more)
    [task] = app.claim()
    app.answer(task, "fail", error={"message": message, "retryable": False}).expect(200)
    return run_id


class Commands:
    def __init__(self, **environ):
        self.environ = environ

    def using(self, **environ):
        return Commands(**(self.environ | environ))

    def __call__(self, command, *more, status=0, input=None):
        arguments = [*shlex.split(command), *more]
        result = CliRunner().invoke(main, arguments, input, self.environ, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, command, *more, **options):
        return json.loads(self(command, *more, "--json", **options).stdout)

    @contextmanager
    def at_terminal(self, command):
        ours, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (40, 100))
        environ = os.environ | self.environ | {"TERM": "xterm", "COLUMNS": "100"}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
        # A shell's background job ignores Ctrl-C, and would pass that on to the command.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        process = subprocess.Popen(
            foliot(*shlex.split(command)), env=environ, start_new_session=True, **streams
        )
        os.close(theirs)
        try:
            yield Terminal(ours, process)
        finally:
            process.kill()
            process.wait()
            os.close(ours)


class Terminal:
    def __init__(self, descriptor, process):
        self.process = process
        self._descriptor = descriptor
        self._written = b""

    @property
    def text(self):
        return re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", self._written.decode(errors="replace"))

    def type(self, line):
        os.write(self._descriptor, f"{line}\n".encode())

    def wait_for(self, pattern):
        while not re.search(pattern, self.text):
            assert self._read(), f"no {pattern!r} in:\n{self.text}"

    def interrupt(self):
        """Ctrl-C, once the command waits. Python misses one that comes as it is about to block."""
        stat = Path(f"/proc/{self.process.pid}/stat")
        while stat.read_text().rpartition(") ")[2][0] in "RD":
            os.sched_yield()
        self.process.send_signal(signal.SIGINT)

    def wait_for_exit(self):
        while self._read():
            pass
        return self.process.wait(PATIENCE)

    def _read(self):
        assert select.select([self._descriptor], [], [], PATIENCE)[0], self.text
        try:
            written = os.read(self._descriptor, 65536)
        except OSError:  # How Linux says that the other end has closed.
            return False
        self._written += written
        return bool(written)
