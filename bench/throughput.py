"""Runs a second beside DBOS: three no-op steps, 32 senders, every commit synced."""

import subprocess
import sys
import tempfile
from pathlib import Path

from bench.foliot_server import running_foliot, runs_per_second
from bench.report import compare, interleaved, show
from tests.support import postgres
from tests.support.databases import new_database


def foliot(count, cluster=None):
    with running_foliot(cluster) as server:
        runs_per_second(server, count // 10)
        return runs_per_second(server, count)


def dbos(count, cluster=None):
    with tempfile.TemporaryDirectory() as folder, new_database(Path(folder), cluster) as environ:
        url = [environ["FOLIOT_DATABASE_URL"]] if cluster else []
        command = [sys.executable, "-m", "bench.dbos_peer", str(count), *url]
        return float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.split()[-1])


def main():
    contenders = {"Foliot, SQLite": lambda: foliot(3000), "DBOS, SQLite": lambda: dbos(500)}
    binaries = postgres.find_binaries()
    cluster = postgres.Cluster(binaries, durable=True) if binaries else None
    try:
        if cluster:
            contenders["Foliot, Postgres"] = lambda: foliot(1500, cluster)
            contenders["DBOS, Postgres"] = lambda: dbos(1000, cluster)
        results = interleaved(contenders)
    finally:
        if cluster:
            cluster.remove()
    show(results, "runs/s")
    compare(results, "Foliot, SQLite", "DBOS, SQLite", at_least=5)
    if cluster:
        compare(results, "Foliot, SQLite", "DBOS, Postgres", at_least=2)
        compare(results, "Foliot, Postgres", "DBOS, Postgres", at_least=1.5)
    else:
        print(f"  {postgres.NOT_FOUND}")
