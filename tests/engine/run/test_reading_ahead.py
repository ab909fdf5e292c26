"""Answers that share a commit have their runs read together, and must not see stale rows."""

import random
from functools import partial

import gevent
import pytest

from foliot.engine.repairs import actions
from foliot.engine.repairs.intervention import Intervention
from foliot.engine.rules.attempts import Completed
from foliot.engine.tasks.pushes import end_push
from foliot.store.db.writer import Ahead, by_run

DIAMOND = {
    "a": None,
    "b": None,
    "each": {"for_each": "params.list"},
    "join": {"depends_on": ["a", "b", "each"]},
}


def answer(local, push):
    result = Completed(push.task.ref.name, {f"{push.task.ref.name}{push.task.ref.item}": True})
    local.store.write(
        lambda tx: end_push(local.engine, tx, push, result),
        by_run(push.run_uuid),
        Ahead(local.engine.reading_ahead.for_answers, push.task.ref.run_id),
    )


def in_one_commit(calls):
    gevent.joinall([gevent.spawn(call) for call in calls], raise_error=True)


@pytest.mark.parametrize("padding", [0, 20], ids=["small workflow", "large workflow"])
def test_many_answers_to_each_of_several_runs_and_repeats_of_them(local, app, padding):
    app.register(DIAMOND | {f"extra{n}": None for n in range(padding)})
    runs = [app.start({"list": [1, 2, 3]}) for _ in range(4)]
    sent = local.held.sent
    while sent:
        pushes, sent[:] = sent * 2, []
        random.Random(1).shuffle(pushes)
        in_one_commit(partial(answer, local, push) for push in pushes)
    for run_id in runs:
        run = app.run(run_id)
        assert run["status"] == "completed"
        assert len(run["state"]) == 6 + padding
        assert run["steps"]["each"]["output"] == ["each"] * 3
        assert len(app.items(f"/runs/{run_id}/history")) == len(app.history(runs[0]))


def test_an_answer_sees_a_cancel_that_came_just_before_it(local, app):
    app.register({"a": None})
    first, second = app.start(), app.start()

    def cancel(tx):
        with local.engine.editing(tx, local.engine.lock(tx, app.id, second)) as run:
            actions.cancel(run, Intervention("test", None))

    answers = [partial(answer, local, push) for push in local.held.sent]
    in_one_commit([partial(local.store.write, cancel, by_run(second)), *answers])
    assert [app.run(run_id)["status"] for run_id in (first, second)] == ["completed", "cancelled"]
