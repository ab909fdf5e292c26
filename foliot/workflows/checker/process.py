"""Checking parameters in a process of their own, where a check that takes too long can be ended.

The validator holds the interpreter's lock and cannot be interrupted, so a thread would not do.
"""

import os
import sys
from contextlib import closing, suppress
from weakref import WeakValueDictionary

from gevent import monkey, socket
from gevent.lock import Semaphore

from foliot.common import jsontext
from foliot.errors import Unavailable
from foliot.workflows.loading.faults import Fault

MAX_SECONDS = 1.0
"""Of processor time, so that a busy machine refuses no more than an idle one."""
MAX_SECONDS_TO_EXAMINE = 5.0

# gevent's own can watch a child only from the main thread.
_posix_spawn = monkey.get_original("os", "posix_spawn")
_waitpid = monkey.get_original("os", "waitpid")
_this_thread = monkey.get_original("_thread", "_local")()


def problem_elsewhere(schema_text: str, params_text: str) -> str | None:
    """Other greenlets run meanwhile. Raises `Unavailable` if there is no process to ask."""
    if not hasattr(_this_thread, "checker"):
        _this_thread.checker = _Checker()
    checker: _Checker = _this_thread.checker
    return checker.problem(schema_text, params_text)


def fault_elsewhere(schema_text: str) -> Fault | None:
    """In a new process, so that no check of parameters waits for a registration."""
    try:
        with closing(_Process()) as process:
            answer = process.ask(f"{MAX_SECONDS_TO_EXAMINE}\n{schema_text}\n\n")
    except OSError as error:
        raise Unavailable("The params_schema could not be checked. Try again.") from error
    if not answer:
        problem = f"must take at most {MAX_SECONDS_TO_EXAMINE:g} s to compile"
        return Fault(("params_schema",), problem, "Use fewer or smaller patterns.", predicate=True)
    found = jsontext.load(answer.decode())
    return Fault(**found | {"location": tuple(found["location"])}) if found else None


class _Checker:
    """Serves the greenlets of one thread. Its process starts when first needed."""

    def __init__(self) -> None:
        self._process: _Process | None = None
        self._busy = Semaphore()
        self._turns: WeakValueDictionary[str, Semaphore] = WeakValueDictionary()

    def problem(self, schema_text: str, params_text: str) -> str | None:
        # Each schema has one check in the queue, so that schemas take turns.
        with self._turns.setdefault(schema_text, Semaphore()), self._busy:
            process, self._process = self._process, None
            answer = None
            try:
                process = process or _Process()
                answer = process.ask(f"{MAX_SECONDS}\n{schema_text}\n{params_text}\n")
            except OSError as error:
                raise Unavailable("The parameters could not be checked. Try again.") from error
            finally:
                if answer:
                    self._process = process
                elif process:
                    process.close()
        if not answer:
            return f"must take at most {MAX_SECONDS:g} s to check against params_schema"
        problem: str | None = jsontext.load(answer.decode())
        return problem


class _Process:
    """Runs `program`, which ends when its socket closes."""

    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._pid = _posix_spawn(
                sys.executable,
                [sys.executable, "-P", "-m", "foliot.workflows.checker.program"],
                os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)},
                file_actions=[(os.POSIX_SPAWN_DUP2, theirs.fileno(), fd) for fd in (0, 1)],
                setpgroup=0,  # Ctrl-C is for the server, which may have checks to finish.
            )
        self._answers = self._socket.makefile("rb")

    def ask(self, question: str) -> bytes:
        """Nothing, if the process began the check and ran out of time."""
        self._socket.sendall(question.encode())
        if not self._answers.readline():
            raise ConnectionAbortedError
        return self._answers.readline()

    def close(self) -> None:
        # gevent closes a socket only on its loop's next turn, which waiting here would prevent.
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._answers.close()
        self._socket.close()
        # gevent's loop may have collected it first.
        with suppress(ChildProcessError):
            _waitpid(self._pid, 0)
