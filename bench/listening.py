"""Running a server that is not Foliot, on loopback alone."""

import os
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager, suppress

from bench.usage import sockets
from tests.support.process import REPO

_START_SECONDS = 60


def free_ports(count):
    with ExitStack() as held:
        taken = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in taken]


@contextmanager
def listening(command, *ports):
    """Yields the process's id once it listens on these ports."""
    # None of this shell's variables, which would win over a peer's configuration.
    environ = {"PATH": os.environ["PATH"]}
    with (
        tempfile.TemporaryFile("w+") as log,
        subprocess.Popen(
            command, cwd=REPO, env=environ, stdout=log, stderr=log, start_new_session=True
        ) as process,
    ):
        try:
            give_up_at = time.monotonic() + _START_SECONDS
            while not set(ports) <= _open_ports(process.pid):
                if process.poll() is not None or time.monotonic() > give_up_at:
                    log.seek(0)
                    raise SystemExit(f"{command} did not start:\n{log.read()}")
                time.sleep(0.1)
            yield process.pid
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def _open_ports(pid):
    addresses = [found.laddr for found in sockets(pid) if found.status == "LISTEN"]
    assert all(address.ip == "127.0.0.1" for address in addresses), addresses
    return {address.port for address in addresses}
