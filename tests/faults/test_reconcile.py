"""The reconciliation can fail: each of these spoils a true record in one way."""

from contextlib import closing
from copy import deepcopy

import pytest

from tests.faults.reconcile import discrepancies
from tests.faults.shop import Shop
from tests.faults.stepped import Stepped
from tests.support.databases import new_database
from tests.support.local import Local


@pytest.fixture(scope="module")
def record(tmp_path_factory):
    with (
        new_database(tmp_path_factory.mktemp("database")) as database,
        closing(Local(database)) as local,
        pytest.MonkeyPatch.context() as monkeypatch,
    ):
        shop = Shop("https://handler.example/tasks")
        shop.open(local)
        process = Stepped(local, monkeypatch, shop.respond)
        shop.send(local)
        while not shop.catch_up(local):
            process.tick()
        return shop.log, shop.reconcile(local)


def task_of(log, step):
    return next(task for task in log.tasks if task["step"] == step)


def again(log, step, **changes):
    log.tasks.append(task_of(log, step) | changes)


DOCTORED = {
    "a delivery with no run": ("lost", lambda log, run: log.acknowledged.append(("evt_9", None))),
    "a reply with another run": ("lost", lambda log, run: log.acknowledged.append(("evt_0", "x"))),
    "an answer that was dropped": ("lost", lambda log, run: log.confirmed.append("token")),
    "a second run": ("started twice", lambda log, run: again(log, "reserve", runId="x")),
    "a second patch": ("recorded twice", lambda log, run: run["state"].update(stale=True)),
    "one patch twice": ("recorded twice", lambda log, run: run.update(stateVersion=99)),
    "a second ending": (
        "recorded twice",
        lambda log, run: run["history"].append(run["history"][-1]),
    ),
    "an output that changed": (
        "recorded twice",
        lambda log, run: task_of(log, "charge")["inputs"].update(reserve="earlier"),
    ),
    "a task that never came": (
        "never given",
        lambda log, run: log.tasks.remove(task_of(log, "pack")),
    ),
    "a run that hangs": ("not completed", lambda log, run: run.update(status="running")),
    "a new id on a retry": (
        "two task ids",
        lambda log, run: task_of(log, "charge").update(taskId="x"),
    ),
    "one attempt twice": ("sent twice", lambda log, run: again(log, "ship")),
    "a push that was never leased": (
        "not in the history",
        lambda log, run: again(log, "ship", attemptToken="x"),
    ),
}


@pytest.mark.parametrize("case", DOCTORED)
def test_a_doctored_record_is_found_out(record, case):
    expected, doctor = DOCTORED[case]
    log, runs = deepcopy(record)
    doctor(log, next(run for run in runs if run["workflow"] == "order"))
    assert expected in {problem.partition(":")[0] for problem in discrepancies(log, runs)}
