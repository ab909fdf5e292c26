"""One run on an idle server, p50: from sending its delivery to learning of its recorded end."""

import json

from bench import dbos_peer, restate_peer
from bench.foliot_server import deliver, running_foliot
from bench.http import one_at_a_time
from bench.report import compare, interleaved, show
from bench.timing import typical_milliseconds
from tests.support.databases import OPERATOR_TOKEN

RUNS = 40
ROUNDS = 9


async def run_one(connection):
    path = f"/apps/default/runs/{await deliver(connection)}?waitSeconds=30"
    headers = {"Authorization": f"Bearer {OPERATOR_TOKEN}"}
    _, run = await connection.request("GET", path, headers=headers)
    assert json.loads(run)["status"] == "completed", run


def foliot():
    with running_foliot() as server, one_at_a_time(server.process.port, run_one) as run:
        return typical_milliseconds(run, RUNS)


def restate():
    with restate_peer.running() as (port, _), one_at_a_time(port, restate_peer.run_one) as run:
        return typical_milliseconds(run, RUNS)


def main():
    contenders = {"Foliot, SQLite": foliot}
    if dbos_peer.is_installed():
        contenders["DBOS, SQLite"] = lambda: dbos_peer.measure("latency", RUNS)
    if restate_peer.is_installed():
        contenders["Restate, default"] = restate
    results = interleaved(contenders, ROUNDS)
    show(results, "ms", digits=1)
    compare(results, "Foliot, SQLite", "DBOS, SQLite", at_most=1)
