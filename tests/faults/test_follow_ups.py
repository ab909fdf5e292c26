"""`kill -9` as soon as a follow-up with many matches has been answered."""

import time
from contextlib import closing

from foliot.engine.core import prepare_run
from tests.support.forms import short_form_on
from tests.support.handler import PATIENCE
from tests.support.local import Local
from tests.triggers.dunning import mount_dunning
from tests.triggers.sending import newest

MATCHES = 1000


def store_runs(database):
    """In one transaction, which takes a fraction of the time of a thousand requests."""
    with closing(Local(database)) as local:
        app = local.new_app()
        mount_dunning(app)
        version = local.store.read(lambda tx: local.engine.catalog.latest(tx, app.id, "flow"))
        new = prepare_run(version, {"invoice": 1}, None, "test")
        runs = local.store.write(
            lambda tx: {local.engine.start(tx, new)[0].uuid for _ in range(MATCHES)}
        )
        return runs, app.start({"invoice": 2})


@short_form_on("sqlite")
def test_a_kill_after_the_reply_loses_none_of_a_thousand_matches(serve, database):
    runs, bystander = store_runs(database)
    first = serve()
    event = {"id": "e1", "type": "paid", "invoice": 1, "data": "in full"}
    reply = first.deliver("/hooks/shop/flow", event).expect(200)
    first.kill()
    assert reply == {"status": "applied", "runs": MATCHES}

    app = serve().app("shop")
    job_path = f"/bulk-jobs/{newest(app)['followUp']['bulkJobId']}"
    seen_at = {}
    while (job := app.get(job_path).json)["status"] == "running":
        stalled_for = time.monotonic() - seen_at.setdefault(job["done"], time.monotonic())
        assert stalled_for < PATIENCE, job
        time.sleep(0.2)
    assert (job["status"], job["succeeded"], job["failed"]) == ("completed", MATCHES - 100, 0)
    paid = app.items("/runs?status=completed&limit=500")
    assert {run["id"] for run in paid} == runs
    assert {run["steps"]["grace"]["output"]["payload"] for run in paid} == {"in full"}
    assert app.run(bystander)["status"] == "running"
