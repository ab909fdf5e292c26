from collections import Counter

import pytest

from foliot.dispatch.duties.retention import Retention
from foliot.store.models.flow import KeyTurn, Permit, Place, StepLimit
from tests.engine.repairing import repair

BY_CUSTOMER = {"key": "params.customer", "concurrency": 1}


class Work:
    """Takes tasks as a handler or as a worker would."""

    def __init__(self, local, app, dispatch):
        self.local, self.app, self.dispatch = local, app, dispatch
        self._seen = set()

    def register(self, limit, workflow="flow", **step):
        self.app.register({"a": {"dispatch": self.dispatch, "limit": limit, **step}}, workflow)

    def start(self, customers, workflow="flow"):
        return [self.app.start({"customer": customer}, workflow) for customer in customers]

    def take(self):
        tasks = self.local.pushes() + self.app.claim(max=100)
        new = [task for task in tasks if task["attemptToken"] not in self._seen]
        self._seen.update(task["attemptToken"] for task in new)
        return new

    def customers(self):
        return "".join(task["params"]["customer"] for task in self.take())

    def complete(self, task):
        if self.dispatch == "push":
            return self.local.complete(task)
        return self.app.answer(task)

    def refuse(self, task, seconds):
        if self.dispatch == "push":
            self.local.reply(task, 429, retry_after=seconds)
        else:
            error = {"message": "slow down", "retryAfterSeconds": seconds}
            self.app.answer(task, "fail", error=error).expect(200)


@pytest.fixture(params=["push", "pull"])
def work(request, local, app):
    return Work(local, app, request.param)


def rows_left(local):
    """Once the server has tidied up."""
    retention = Retention(local.store, local.engine, local.services.settings)
    for _ in range(2):
        local.advance(61)
        while retention.tick() == 0:
            pass
    tables = (KeyTurn, Permit, Place, StepLimit)
    return local.store.read(lambda tx: [row for each in tables for row in tx.select(each.select())])


def test_each_value_has_a_limit_of_its_own_and_an_idle_one_leaves_no_row(local, app, work):
    work.register(BY_CUSTOMER | {"concurrency": 2})
    runs = work.start("AAAAABBBC")
    tasks = work.take()
    assert [task["params"]["customer"] for task in tasks] == list("ABCAB")
    assert app.run(runs[2])["steps"]["a"]["waiting"]["reason"] == "limit"
    assert len(app.items("/runs?waitingFor=limit")) == 4
    while tasks:
        assert max(Counter(task["params"]["customer"] for task in tasks).values()) <= 2
        work.complete(tasks.pop(0))
        tasks += work.take()
    assert {run["status"] for run in app.items("/runs")} == {"completed"}
    assert rows_left(local) == []


def test_values_take_turns_though_none_is_at_its_limit(local, app):
    work = Work(local, app, "pull")
    work.register(BY_CUSTOMER | {"concurrency": 100})
    work.start("A" * 8)
    local.advance(1)
    work.start("BBC")
    order = [app.claim()[0]["params"]["customer"] for _ in range(7)]
    assert "".join(order) == "ABCABAA"


def test_a_rate_is_kept_for_each_value_of_an_item(local, app, work):
    limit = {"key": ["params.shop", "item.to"], "per_second": 2}
    work.register(limit, for_each="params.all", max_parallel=20)
    for shop in (1, "1", 2):
        app.start({"shop": shop, "all": [{"to": "x"}, {"to": "x"}, {"to": "y"}]})
    starts = []
    for _ in range(8):
        starts.append(
            sorted(f"{task['params']['shop']}{task['item']['to']}" for task in work.take())
        )
        local.advance(0.25)
    assert starts[::2] == [["1x", "1y", "2x", "2y"], ["1x", "1y", "2x"], ["1x"], ["1x"]]
    assert not any(starts[1::2])


def test_any_text_is_a_value_and_those_without_one_share_a_limit(app, work):
    work.register(BY_CUSTOMER)
    values = ["a b", "a", "\0'\"\\%", "é" * 5000, "é" * 5000 + "x", None]
    work.start([*values, *values, {}, ""])
    assert [task["params"]["customer"] for task in work.take()] == values
    shown = {use["key"] for use in app.items("/workflows/flow/limits?limit=1")}
    assert len(shown) == len(values)
    assert shown > {*values[:3], None}


def test_a_name_shares_each_value_between_workflows(local, app):
    pushed, pulled = Work(local, app, "push"), Work(local, app, "pull")
    pushed.register(BY_CUSTOMER | {"name": "crm"})
    pulled.register(BY_CUSTOMER | {"name": "crm"}, "other")
    pushed.start("A")
    [task] = pushed.take()
    pulled.start("AB", "other")
    assert pushed.customers() == "B"
    pushed.complete(task)
    assert pushed.customers() == "A"


@pytest.mark.parametrize("end", ["answer", "expiry"])
def test_a_cancelled_attempt_keeps_its_key_until_it_ends(local, app, end):
    work = Work(local, app, "pull")
    work.register(BY_CUSTOMER)
    first, second, third, last = work.start("AAAB")
    repair(app, last, "cancel")
    [task] = work.take()
    repair(app, first, "cancel")
    repair(app, second, "cancel")
    local.advance(59)
    assert work.take() == []
    work.complete(task) if end == "answer" else local.advance(1)
    assert [task["runId"] for task in work.take()] == [third]
    repair(app, third, "cancel")
    repair(app, work.start("C")[0], "cancel")
    assert rows_left(local) == []


def test_a_paused_key_gets_its_turn_back(local, app, work):
    work.register(BY_CUSTOMER)
    work.start("AB")
    app.post("/workflows/flow/steps/a/pause").expect(200)
    work.start("C")
    assert (work.take(), rows_left(local)) == ([], [])
    app.post("/workflows/flow/steps/a/resume").expect(200)
    assert sorted(work.customers()) == ["A", "B", "C"]


@pytest.mark.parametrize("key", [{}, {"key": "params.customer"}], ids=["whole", "by key"])
def test_a_refusal_holds_back_its_key_for_at_most_the_longest_delay(local, app, work, key):
    work.register({"hold": True, **key}, retry={"max_attempts": 1, "max_delay_ms": 30_000})
    work.start("A")
    work.refuse(*work.take(), 3600)
    held, _ = work.start("AB")
    assert work.customers() == ("B" if key else "")
    assert app.run(held)["steps"]["a"]["waiting"]["reason"] == "limit"
    assert held in [run["id"] for run in app.items("/runs?waitingFor=limit")]
    assert app.items("/workflows/flow/limits")[0]["heldUntil"]
    local.advance(29.9)
    assert work.customers() == ""
    local.advance(0.1)
    assert work.customers() == ("A" if key else "AB")


def test_a_calls_refusal_holds_back_its_key_and_the_functions_next_call(local, app):
    work = Work(local, app, "pull")
    work.register({"key": "params.customer", "hold": True})
    work.start("A")
    [task] = work.take()
    call = {"name": "post", "n": 1, "error": {"retryable": False, "retryAfterSeconds": 20}}
    assert app.answer(task, "calls", calls=[call]).expect(200)["proceed"] is False
    work.start("AB")
    assert work.customers() == "B"
    local.advance(20)
    assert work.customers() == "A"


def test_the_items_of_an_undo_have_their_keys(local, app):
    limit = {"key": ["params.shop", "item"], "concurrency": 1}
    app.register({"a": {"for_each": "params.all"}, "back": {"undoes": "a", "limit": limit}})
    app.start({"shop": 1, "all": ["x", "x", "y"]})
    for task in local.pushes():
        local.fail(task)
    assert [(task["step"], task["item"]) for task in local.pushes()] == [
        ("back", "x"),
        ("back", "y"),
    ]


def test_without_hold_a_refusal_holds_back_only_its_own_task(work):
    work.register(BY_CUSTOMER)
    work.start("AA")
    work.refuse(*work.take(), 60)
    assert [task["attempt"] for task in work.take()] == [1]


@pytest.mark.parametrize("numbers", [("per_second", 0.001, 1000), ("concurrency", 1, 50)])
def test_new_numbers_hold_at_once_only_under_the_same_key(local, work, numbers):
    name, tight, loose = numbers
    work.register({"key": "params.customer", name: tight})
    work.start("AABB")
    assert work.customers() == "AB"
    for key, expected in (("params.other", ""), (['params["customer"]'], "AB")):
        work.register({"key": key, name: loose})
        local.advance(0.01)
        assert "".join(sorted(work.customers())) == expected


def test_the_api_shows_each_key_and_who_waits(local, app):
    steps = {"a": {"limit": BY_CUSTOMER}, "b": {"limit": {"name": "mail", "concurrency": 2}}}
    app.register(steps, concurrency={"key": "params.customer", "limit": 2})
    runs = [app.start({"customer": customer}) for customer in "AAAB"]
    local.advance()

    def listed(query):
        return [
            (
                use["name"],
                use["key"],
                use["running"],
                use["waiting"],
                [w["runId"] for w in use["next"]],
            )
            for use in app.items(f"/workflows/flow/limits?{query}")
        ]

    of_a = [(None, "A", 2, 1, [runs[2]]), ("flow/a", "A", 1, 1, [runs[1]])]
    others = [(None, "B", 1, 0, []), ("flow/a", "B", 1, 0, []), ("mail", None, 2, 1, [runs[3]])]
    assert listed("key=A&limit=1") == of_a
    assert sorted(listed("limit=1"), key=str) == sorted(of_a + others, key=str)
    assert listed("limit=1") == listed("limit=50")
