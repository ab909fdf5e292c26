"""Starting Foliot by its command line, and watching the processes and the log."""

import os
import re
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

from tests.support.raw import PATIENCE, Wire

REPO = Path(__file__).parents[2]
LISTENING = r"Foliot is listening on http://127\.0\.0\.1:(\d+)"

WORKFLOW = """
id: {id}
trigger:
  type: webhook
  auth: {{ mode: none }}
steps:
  work: {{ dispatch: pull }}
"""


def write_workflow(path, workflow_id="open"):
    path.write_text(WORKFLOW.format(id=workflow_id))
    return path


def foliot(*args):
    return [sys.executable, "-m", "foliot", *map(str, args)]


def gunicorn(*args):
    start = ["--bind", "127.0.0.1:0", "--no-control-socket", "--pythonpath", REPO]
    return [sys.executable, "-m", "gunicorn", *map(str, [*start, *args]), "wsgi:app"]


class Process:
    def __init__(self, command, folder, *, cwd=None, env=None, **popen):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("FOLIOT_")}
        self._popen = subprocess.Popen(
            command,
            cwd=cwd or folder,
            env={**inherited, "FOLIOT_INSTANCE_DIR": str(folder / "instance"), **(env or {})},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
            **popen,
        )
        self.pid = self._popen.pid
        self.log = ""
        self._ended = False
        self._changed = threading.Condition()
        self._wires = []
        threading.Thread(target=self._follow_log, daemon=True).start()

    def _follow_log(self):
        with self._popen.stdout as output:
            for line in output:
                with self._changed:
                    self.log += line
                    self._changed.notify_all()
        with self._changed:
            self._ended = True
            self._changed.notify_all()

    def wait_for_log(self, pattern, since=0):
        with self._changed:
            self._changed.wait_for(
                lambda: self._ended or re.search(pattern, self.log[since:]), 2 * PATIENCE
            )
        found = re.search(pattern, self.log[since:])
        assert found, f"no {pattern!r} in:\n{self.log[since:]}"
        return found

    def wait_for_exit(self):
        """The master's status, once every process that shares its log has gone."""
        with self._changed:
            assert self._changed.wait_for(lambda: self._ended, PATIENCE), self.log
        return self._popen.wait()

    @property
    def port(self):
        return int(self.wait_for_log(LISTENING)[1])

    def connect(self):
        self._wires.append(Wire(self.port))
        return self._wires[-1]

    def ask(self, data):
        return self.connect().send(data).answer()

    def hang_up(self):
        while self._wires:
            self._wires.pop().close()

    def workers(self):
        children = Path(f"/proc/{self.pid}/task/{self.pid}/children").read_text()
        return [int(pid) for pid in children.split()]

    def signal(self, number):
        self._popen.send_signal(number)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.hang_up()
        if not self._ended:
            with suppress(ProcessLookupError):
                os.killpg(self.pid, signal.SIGKILL)
        self._popen.wait()
