"""Deliveries verified and committed a second, with pushes held, against a bare Flask route."""

import sys

from bench.foliot_server import deliver, running_foliot, to_ports
from bench.listening import free_ports, listening
from bench.report import compare, interleaved, show
from bench.timing import per_second

DELIVERIES = 10_000


def foliot():
    with running_foliot(None, "--no-dispatch") as server:
        ports, run_ids = [server.process.port], []
        rate = per_second(lambda count: run_ids.extend(to_ports(ports, count, deliver)), DELIVERIES)
        assert len(set(run_ids)) == len(run_ids)
        assert server.app("default").run(run_ids[0])["steps"]["a"]["attempts"] == 0
    return rate


def bare_flask():
    [port] = free_ports(1)
    command = [sys.executable, "-m", "gunicorn", "--config", "python:bench.bare_flask"]
    with listening([*command, "--bind", f"127.0.0.1:{port}"], port):
        return per_second(lambda count: to_ports([port], count, deliver), DELIVERIES)


def main():
    results = interleaved({"Foliot, SQLite": foliot, "bare Flask": bare_flask})
    show(results, "deliveries/s")
    compare(results, "Foliot, SQLite", "bare Flask", at_least=0.4)
