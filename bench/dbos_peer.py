"""DBOS, by direct start, on SQLite in WAL mode or on Postgres."""

import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path

from bench.foliot_server import PATIENCE_SECONDS
from tests.support.databases import new_database
from tests.support.process import REPO


def is_installed():
    if find_spec("dbos") is None:
        print("  DBOS is skipped. Install it: pip install -e '.[bench]'")
        return False
    return True


def measure(figure, count, cluster=None):
    """`figure` is throughput or latency."""
    with tempfile.TemporaryDirectory() as folder, new_database(Path(folder), cluster) as environ:
        url = [environ["FOLIOT_DATABASE_URL"]] if cluster else []
        command = [sys.executable, "-m", "bench.dbos_app", figure, str(count), *url]
        printed = subprocess.check_output(command, cwd=REPO, env={}, timeout=PATIENCE_SECONDS)
    return float(printed.split()[-1])
