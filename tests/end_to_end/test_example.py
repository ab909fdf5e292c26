"""What `make run` runs."""

import os
import re
import signal
import socket
import sys

import pytest

from tests.cli.commands import Commands
from tests.cli.family import descendants, living
from tests.end_to_end.example import Example, paste
from tests.support.process import REPO, Process

ORDERS = REPO / "examples" / "orders"


def demo(folder, **env):
    return Process([sys.executable, ORDERS / "demo.py"], folder, env={"FOLIOT_PORT": "0", **env})


def run_in(output):
    return re.search(r"started run (\S+)", output)[1]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("example")


@pytest.fixture(scope="module")
def process(folder):
    # The example must keep to its own database, whatever the shell has set.
    elsewhere = {"FOLIOT_DATABASE_URL": "sqlite:////no/such/folder/real.db"}
    with demo(folder, **elsewhere) as process:
        yield process
        assert "Traceback" not in process.log


@pytest.fixture(scope="module")
def example(process):
    return Example(process)


def test_the_first_order_ships_by_itself(example, process):
    process.wait_for_log("fulfil-order completed")
    assert re.findall(r"  (\w+) (completed|skipped)", process.log) == [
        ("charge", "completed"),
        ("reserve", "completed"),
        ("approve", "skipped"),
        ("ship", "completed"),
        ("arrive", "skipped"),
        ("recall", "skipped"),
        ("refund", "skipped"),
    ]
    assert [run["status"] for run in example.app.items("/runs")] == ["completed"]
    assert f"{example.url}/console/" in process.log


def test_the_printed_commands_start_a_new_run_and_approve_it(example):
    output = example.send_order("--total 250000")
    assert "waits for the signal" in output
    paste(re.search(r"signal approved:\n(.*)", output)[1])
    assert example.app.ended(run_in(output))["status"] == "completed"


def test_an_order_that_cannot_be_shipped_is_refunded(example):
    output = example.send_order("--country AQ")
    assert "no carrier delivers to AQ" in output
    run = example.app.run(run_in(output))
    assert (run["status"], run["steps"]["refund"]["output"]["amount"]) == ("failed", 4200)


def test_the_payloads_take_an_order_to_its_door(example, folder, monkeypatch):
    monkeypatch.chdir(REPO)
    cli = Commands(FOLIOT_URL=example.url, FOLIOT_INSTANCE_DIR=str(folder / "instance"))
    for command in re.findall(r"^foliot (send .*)", (ORDERS / "README.md").read_text(), re.M):
        cli(command)
    [run] = example.app.items("/runs?key=cs_example&workflow=fulfil-order")
    assert example.app.ended(run["id"])["steps"]["arrive"]["status"] == "completed"


def test_a_taken_port_gets_one_line_with_the_way_out(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        demo(tmp_path, FOLIOT_PORT=str(taken.getsockname()[1])) as process,
    ):
        assert process.wait_for_exit() == 1
    assert re.fullmatch(
        r"Error: port \d+ is already in use.*FOLIOT_PORT=\d+ make run\n", process.log
    )


def stops_whole(process, stop):
    children = descendants(process.pid)
    stop()
    assert process.wait_for_exit() == 0
    assert not children & living().keys()


# Last, because it ends the process that the others share.
def test_it_stops_whole_and_starts_again_with_its_runs(example, process, folder):
    process.wait_for_log("fulfil-order completed")
    before = example.app.items("/runs")
    stops_whole(process, lambda: os.killpg(process.pid, signal.SIGINT))  # As Ctrl-C does.
    with demo(folder) as again:
        again.wait_for_log("fulfil-order completed")
        assert Example(again).app.items("/runs")[1:] == before
        stops_whole(again, lambda: again.signal(signal.SIGTERM))
    assert again.log.count("started") == 1, "earlier runs are not shown again"
