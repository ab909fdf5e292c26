"""`kill -9` as soon as a follow-up with many matches has been answered."""

import time
from concurrent.futures import ThreadPoolExecutor

from tests.support.forms import short_form_on
from tests.support.handler import PATIENCE
from tests.triggers.dunning import mount_dunning
from tests.triggers.sending import newest

MATCHES = 1000


@short_form_on("sqlite")
def test_a_kill_after_the_reply_loses_none_of_a_thousand_matches(serve):
    first = serve()
    app = first.new_app()
    send = mount_dunning(app)
    with ThreadPoolExecutor(16) as starters:
        runs = set(starters.map(app.start, [{"invoice": 1}] * MATCHES))
    bystander = app.start({"invoice": 2})

    reply = send("paid", id="e1", invoice=1, data="in full").expect(200)
    first.kill()
    assert reply == {"status": "applied", "runs": MATCHES}

    app = serve().app("shop")
    job_path = f"/bulk-jobs/{newest(app)['followUp']['bulkJobId']}"
    give_up_at = time.monotonic() + 2 * PATIENCE
    while (job := app.get(job_path).json)["status"] == "running":
        assert time.monotonic() < give_up_at
        time.sleep(0.1)
    assert (job["status"], job["succeeded"], job["failed"]) == ("completed", MATCHES - 100, 0)
    paid = app.items("/runs?status=completed&limit=500")
    assert {run["id"] for run in paid} == runs
    assert {run["steps"]["grace"]["output"]["payload"] for run in paid} == {"in full"}
    assert app.run(bystander)["status"] == "running"
