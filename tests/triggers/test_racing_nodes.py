"""Two servers on one database, given deliveries at the same moment."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from tests.support.forms import short_form_on
from tests.support.server import Server
from tests.triggers.dunning import KEPT, PAID, mount_dunning, signals_of
from tests.triggers.sending import mount

pytestmark = short_form_on("postgres")

SHARED = {"path": "/in", "shared": True}
# The run outlives the signal, so a second one would show.
ENDLESS = {"grace": {"wait": {"signal": "paid"}}, "work": {"dispatch": "pull"}}


@pytest.fixture(scope="module")
def nodes(make_database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nodes")
    with make_database() as environ, Server(folder, environ) as one, Server(folder, environ) as two:
        yield one, two
        assert "Traceback" not in one.process.log + two.process.log


def at_once(nodes, app, events):
    together = Barrier(len(events))

    def send(number):
        together.wait()
        answer = nodes[number % 2].deliver(f"/hooks/{app.id}/in", events[number])
        assert answer.status in (200, 202), answer.body
        return answer.json

    with ThreadPoolExecutor(len(events)) as senders:
        return list(senders.map(send, range(len(events))))


def test_twenty_copies_act_once_on_each_workflow(nodes):
    app = nodes[0].new_app("copies")
    mount_dunning(app, workflow="dunning", steps=ENDLESS, **SHARED)
    for name in ("audit", "receipt"):
        mount(app, name, dedup={"id_from": "body.id"}, **SHARED)
    for invoice in range(3):
        for kind, outcome in (("failed", "accepted"), ("paid", "applied")):
            event = {"id": f"{kind}{invoice}", "type": kind, "invoice": invoice}
            results = (
                each for reply in at_once(nodes, app, [event] * 20) for each in reply["results"]
            )
            assert Counter((each["workflow"], each["status"]) for each in results) == {
                ("dunning", outcome): 1,
                ("audit", "accepted"): 1,
                ("receipt", "accepted"): 1,
                **{(name, "deduplicated"): 19 for name in ("dunning", "audit", "receipt")},
            }
    runs = app.items("/runs")
    assert Counter(run["workflow"] for run in runs) == {"dunning": 3, "audit": 6, "receipt": 6}
    signals = [len(signals_of(app, run["id"])) for run in runs if run["workflow"] == "dunning"]
    assert signals == [1, 1, 1]


def test_a_follow_up_that_races_its_runs_start_is_applied_once(nodes):
    app = nodes[0].new_app("races")
    mount_dunning(app, PAID | KEPT, steps=ENDLESS, **SHARED)
    for invoice in range(60):
        failed, paid = (
            {"id": f"{k}{invoice}", "type": k, "invoice": invoice} for k in ("failed", "paid")
        )
        at_once(nodes, app, [[failed, paid], [paid, failed], [failed, paid, paid]][invoice % 3])
    runs = app.items("/runs?limit=100")
    assert [len(signals_of(app, run["id"])) for run in runs] == [1] * 60
    assert len(app.items("/deliveries?outcome=applied")) == 60
