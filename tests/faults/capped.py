"""A real server that fails if it takes much more memory than it began with."""

import re
import resource
from contextlib import contextmanager
from pathlib import Path

from tests.faults.storm import assert_no_traceback, wait_until_serving
from tests.support.server import Server

MIB = 1024 * 1024
HEADROOM = 256 * MIB


@contextmanager
def capped_server(folder, database, *arguments):
    with Server(folder, database, *arguments) as server:
        wait_until_serving(server)
        [worker] = server.process.workers()
        status = Path(f"/proc/{worker}/status").read_text()
        cap = int(re.search(r"VmData:\s+(\d+) kB", status)[1]) * 1024 + HEADROOM
        resource.prlimit(worker, resource.RLIMIT_DATA, (cap, cap))
        yield server
        assert server.process.workers() == [worker], server.process.log
        assert_no_traceback(server)
