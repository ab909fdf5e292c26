"""A throwaway PgBouncer in front of one database."""

import os
import shutil
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.support.postgres import free_port
from tests.support.process import Process

_CONFIG = """
[databases]
{databases}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
"""


@contextmanager
def pgbouncer(direct_url):
    """Gives a URL of the same database for each pool mode."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if program is None:
        pytest.skip("poolers are not tested: pgbouncer is not installed")
    direct, port = urlsplit(direct_url), free_port()
    target = f"host=127.0.0.1 port={direct.port} dbname={direct.path[1:]} user={direct.username}"
    modes = ("session", "transaction", "statement")
    databases = "\n".join(f"{mode} = {target} pool_mode={mode}" for mode in modes)
    user = ["--user", "nobody"] if os.geteuid() == 0 else []  # It refuses to run as root.
    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "pgbouncer.ini")
        config.write_text(_CONFIG.format(databases=databases, port=port))
        with Process([program, *user, config], Path(folder)) as process:
            process.wait_for_log("process up")
            yield {mode: f"postgresql://foliot@127.0.0.1:{port}/{mode}" for mode in modes}
