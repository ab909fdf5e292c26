"""What `make run` runs."""

import os
import re
import runpy
import shutil
import signal
import socket
import sys
from datetime import UTC, datetime

import pytest
from standardwebhooks import Webhook

from tests.end_to_end.example import Example, paste
from tests.support.process import REPO, Process

ORDERS = REPO / "examples" / "orders"


def demo(folder, **env):
    return Process([sys.executable, ORDERS / "demo.py"], folder, env={"FOLIOT_PORT": "0", **env})


def run_in(output):
    return re.search(r"started run (\S+)", output)[1]


def steps_shown(output):
    return dict(re.findall(r"^  (\w+) +(completed|failed|skipped) ", output, re.MULTILINE))


@pytest.fixture(scope="module")
def process(tmp_path_factory):
    # The example must keep to its own database, whatever the shell has set.
    elsewhere = {"FOLIOT_DATABASE_URL": "sqlite:////no/such/folder/real.db"}
    with demo(tmp_path_factory.mktemp("example"), **elsewhere) as process:
        yield process
        assert "Traceback" not in process.log


@pytest.fixture(scope="module")
def example(process):
    return Example(process)


def test_the_first_order_ships_by_itself(example, process):
    assert list(steps_shown(process.log).items()) == [
        ("reserve", "completed"),
        ("approve", "skipped"),
        ("ship", "completed"),
        ("refund", "skipped"),
    ]
    assert example.app.run(run_in(process.log))["status"] == "completed"


def test_the_printed_command_starts_a_new_run_each_time(example, process):
    runs = {run_in(output) for output in (process.log, example.send_order(), example.send_order())}
    assert [example.app.run(run_id)["status"] for run_id in runs] == ["completed"] * 3


@pytest.mark.skipif(shutil.which("curl") is None, reason="curl is not installed")
@pytest.mark.parametrize(
    ("decision", "ship", "refund"),
    [("approved", "completed", "skipped"), ("rejected", "skipped", "completed")],
)
def test_a_large_order_waits_for_a_decision(example, decision, ship, refund):
    output = example.send_order("--total 250000")
    assert example.app.statuses(run_in(output))["approve"] == "waiting"
    paste(re.search(r"curl .*/signals/", output)[0] + decision)
    steps = example.app.ended(run_in(output))["steps"]
    assert (steps["ship"]["status"], steps["refund"]["status"]) == (ship, refund)


def test_an_order_that_cannot_be_shipped_is_refunded(example):
    output = example.send_order("--country AQ")
    assert "no carrier delivers to AQ" in output
    run = example.app.run(run_in(output))
    assert (run["status"], run["steps"]["refund"]["output"]["amount"]) == ("failed", 4200)


def test_the_handler_does_only_what_is_signed():
    secret, body = "whsec_" + "A" * 32, '{"step": "reserve", "params": {"country": "FR"}}'
    client = runpy.run_path(ORDERS / "handler.py")["create_app"](secret).test_client()
    now = datetime.now(UTC)
    headers = {
        "webhook-id": "task",
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(secret).sign("task", now, body),
    }
    assert client.post("/tasks", data=body, headers=headers).status_code == 200
    assert client.post("/tasks", data=body + " ", headers=headers).status_code == 401
    assert client.post("/tasks", data=body).status_code == 401


def test_it_stops_whole_and_starts_again_with_its_runs(tmp_path):
    stops = [
        lambda process: os.killpg(process.pid, signal.SIGINT),  # As a terminal sends Ctrl-C.
        lambda process: process.signal(signal.SIGTERM),
    ]
    for starts, stop in enumerate(stops, 1):
        with demo(tmp_path) as process:
            runs = Example(process).app.items("/runs")
            assert [run["status"] for run in runs] == ["completed"] * starts
            stop(process)
            assert process.wait_for_exit() == 0
            assert process.log.endswith("Serving until Ctrl-C.\n")
            with pytest.raises(ProcessLookupError):
                os.killpg(process.pid, 0)


def test_a_taken_port_gets_one_line_with_the_way_out(tmp_path):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        demo(tmp_path, FOLIOT_PORT=str(taken.getsockname()[1])) as process,
    ):
        assert process.wait_for_exit() == 1
    assert re.fullmatch(
        r"Error: port \d+ is already in use.*FOLIOT_PORT=\d+ make run\n", process.log
    )
