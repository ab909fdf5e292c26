"""What a dialog previews is what its button does, once."""

import pytest
from playwright.sync_api import expect

from tests.console.shop import APPROVAL, PULL, STEPS, Shop
from tests.support.handler import Handler


def test_a_redrive_warns_of_a_refund_and_of_a_change_since_its_preview(console, shop):
    refund = {"depends_on": ["ship"], "trigger_rule": "one_failed"}
    shop.app.register(STEPS | {"refund": refund})
    run_id = shop.failed_run()
    console.go(shop.page_of(run_id))
    console.button("Redrive").click()
    expect(console.dialog).to_contain_text("'refund' may run a second time")
    expect(console.plan()).to_have_text(["ship"])
    expect(console.plan("May run")).to_have_text(["notify", "refund"])

    shop.app.post(f"/runs/{run_id}/redrive").expect(200)
    shop.app.ended(run_id)
    console.confirm()
    expect(console.alert).to_contain_text("The run has changed, so nothing was done")
    assert len(shop.app.items(f"/runs/{run_id}/history?type=run_redriven")) == 1
    console.confirm()
    expect(console.toast).to_have_text("The run was redriven.")


def test_a_second_answer_is_refused_and_a_stored_signal_is_shown(console, shop):
    shop.app.register(APPROVAL)
    run_id = shop.app.start()
    console.go(shop.page_of(run_id))
    expect(console.button("Cancel")).to_be_visible()
    expect(console.button("Redrive")).to_have_count(0)
    console.button("Send approved").click()
    expect(console.dialog).to_contain_text("Step approve completes.")
    shop.app.post(f"/runs/{run_id}/signals/rejected").expect(202)
    console.confirm()
    expect(console.alert).to_contain_text("Already answered: rejected was sent")
    assert shop.app.ended(run_id)["storedSignals"] == []

    console.close_dialog()
    console.button("Signal").click()
    console.dialog.get_by_role("button", name="Store signal").click()
    expect(console.main).to_contain_text("Stored signals: approved, sent")
    console.button("Redrive").click()
    expect(console.dialog).to_contain_text("takes it without waiting")
    console.dialog.get_by_label("Stored signals").select_option(label="Drop approved")
    expect(console.dialog).not_to_contain_text("takes it without waiting")
    console.confirm()
    expect(console.summary).to_contain_text("is waiting for the signal")


def test_each_cause_has_a_row_whose_count_link_and_button_agree(console, shop):
    shop.app.register({"charge": PULL, "email": PULL})
    for n in range(5):
        shop.app.start({"n": n})
    shop.fail_each("charge", lambda task: "declined" if task["params"]["n"] < 3 else "expired")
    shop.fail_each("email", lambda task: "bounced")
    console.go(f"?app={shop.id}")
    rows = console.region("Failures").locator("tbody tr")
    expect(rows).to_contain_text(["3 failedchargeflow", "2 failedchargeflow"])
    console.link("2 failed").click()
    expect(console.region("Runs").locator("tbody tr")).to_contain_text(["expired"] * 2)
    expect(console.main.get_by_role("list", name="Filters in force")).to_contain_text("at charge")
    console.page.go_back()
    rows.last.get_by_role("button").click()
    console.dialog.get_by_role("button", name="Redrive 2 runs").click()
    expect(console.main).to_contain_text("2 of 2")
    assert len(shop.app.items("/runs?status=failed")) == 3


def test_a_purge_asks_and_spares_runs_that_failed_after_its_preview(console, shop):
    shop.app.register({"early": PULL}, "early")
    shop.app.start(workflow="early")
    shop.failed_run()
    console.go(f"runs?app={shop.id}&status=failed")
    console.button("Act on all matching").click()
    console.dialog.get_by_label("Action").select_option("purge")
    expect(console.dialog.locator(".danger")).to_have_text("Purge 1 run")
    shop.fail_each("early", lambda task: "too late")
    console.fill(type_the_number="2")
    console.confirm()
    expect(console.alert).to_contain_text("Nothing was purged")
    console.fill(type_the_number="1")
    console.confirm()
    expect(console.main).to_contain_text("1 of 1")
    assert [run["workflow"] for run in shop.app.items("/runs")] == ["early"]


def test_skipping_items_says_what_becomes_of_the_others(console, shop):
    shop.app.register({"bill": PULL | {"for_each": "params.all"}})
    run_id = shop.app.start({"all": list("abcd")})
    shop.app.answer(shop.app.claim(max=1)[0], output="paid").expect(200)
    shop.fail_each("bill", lambda task: "no card")
    console.go(shop.page_of(run_id))
    expect(console.main.locator(".node")).to_contain_text("3 of 4 failed")
    for index in (1, 2):
        console.page.get_by_label(f"Select item {index}").check()
    console.button("Skip 2 selected").click()
    expect(console.dialog).to_contain_text("also starts again what had failed in 'bill'")
    expect(console.dialog).to_contain_text("bill, 1 item")
    console.close_dialog()

    console.button("Skip").click()
    console.dialog.get_by_label("What to skip").select_option("")
    expect(console.dialog).to_contain_text("1 of the 4 items of 'bill' completed")
    console.dialog.get_by_label("What to skip").select_option("failed")
    expect(console.dialog).to_contain_text("Skips 3 items")
    console.confirm()
    assert shop.app.ended(run_id)["steps"]["bill"]["output"][0] == "paid"
    expect(console.summary).to_contain_text("Completed in")


def test_a_number_that_would_be_rounded_is_refused(console, shop):
    run_id = shop.failed_run()
    console.go(shop.page_of(run_id))
    console.button("Edit state").click()
    editor = console.dialog.get_by_role("textbox", name="State")
    editor.fill('{"total": 12345678901234567.89}')
    expect(console.alert).to_contain_text("would be saved as 12345678901234568")
    editor.fill('{"total": 1.50e1}')
    expect(console.dialog.locator("pre")).to_contain_text('"total": 15.0')
    console.confirm()
    expect(console.toast).to_have_text("The state was saved.")
    assert shop.app.run(run_id)["state"] == {"total": 15}


def test_what_lost_its_reply_is_done_once(console, shop):
    def send_twice(pattern):
        expect(console.dialog.locator("[type=submit]")).to_be_enabled()
        console.lose_a_reply(pattern)
        console.confirm()
        expect(console.alert).to_contain_text("it is done only once")
        expect(console.dialog.locator(":is(input, textarea, select):enabled")).to_have_count(0)
        console.dialog.get_by_role("button", name="Send again").click()
        expect(console.dialog).to_have_count(0)

    shop.app.register(APPROVAL | {"pay": PULL | APPROVAL["pay"]})
    console.go(f"apps/{shop.id}/workflows/flow")
    console.button("Start a run").click()
    send_twice("**/runs")
    expect(console.toast).to_contain_text("The first try had started this run")
    [run] = shop.app.items("/runs")

    console.button("Send approved").click()
    send_twice("**/signals/approved")
    assert len(shop.app.items(f"/runs/{run['id']}/history?type=signal_received")) == 1

    console.go(f"runs?app={shop.id}")
    console.button("Act on all matching").click()
    expect(console.dialog).to_contain_text("nothing to start again")
    send_twice("**/bulk-jobs")
    assert len(shop.app.items("/bulk-jobs?dryRun=false")) == 1


@pytest.mark.long
def test_a_job_over_two_apps_has_one_pace_and_one_cancel(console, server, shop):
    with Handler() as handler:
        other = Shop(server, handler)
        for each in (shop, other) * 2:
            each.failed_run(f"both-{shop.id}")
        console.go("settings")
        console.link(other.id).wait_for()
        console.go(f"runs?key=both-{shop.id}")
        console.button("Act on all matching").click()
        console.fill(Runs_a_second="0.01")
        console.dialog.get_by_role("button", name="Redrive 4 runs").click()
        expect(console.main).to_contain_text("2 of 4")
        console.button("Cancel").click()
        console.confirm()
        expect(console.toast).to_have_text("The job was cancelled.")
    jobs = [each.app.items("/bulk-jobs?dryRun=false")[0] for each in (shop, other)]
    assert [(job["status"], job["perSecond"]) for job in jobs] == [("cancelled", 0.005)] * 2
    console.page.get_by_label("Result", exact=True).select_option("not_reached")
    expect(console.main.locator("tbody tr").last).to_contain_text(f"Not reachedboth-{shop.id}")
    console.go(f"jobs?app={shop.id}")
    expect(console.main.locator("tbody tr")).to_contain_text(["Redrive: 4 runs"])


@pytest.mark.long
def test_secrets_in_use_are_not_replaced_unawares(console, shop):
    shop.app.put("/trigger-secrets/LIVE", {"value": "the first value"}).expect(204)
    console.go(f"apps/{shop.id}")
    console.button("Add a secret").click()
    console.fill(Name="LIVE", Value="the second value")
    expect(console.dialog).to_contain_text("LIVE is already set")
    console.dialog.get_by_role("button", name="Replace secret").click()
    expect(console.region("Trigger secrets")).to_contain_text("rollover ends in")

    console.button("Rotate secret").click()
    console.fill(Reason="routine")
    console.confirm()
    expect(console.region("Credentials")).to_contain_text("A rollover is running")
    console.button("Rotate secret").click()
    expect(console.dialog).to_contain_text("stops the oldest secret at once")


def test_a_rotation_made_since_the_preview_is_not_repeated(console, shop):
    console.go(f"apps/{shop.id}")
    console.button("Rotate secret").click()
    console.fill(Reason="routine")
    expect(console.dialog).to_contain_text("No rollover is running")
    shop.app.post("/signing-secret/rotate", {"reason": "a colleague"}).expect(200)
    console.confirm()
    expect(console.alert).to_contain_text("someone has just rotated")
    expect(console.dialog).to_contain_text("stops the oldest secret at once")


def test_a_signal_that_a_second_wait_would_take_is_not_called_stored(console, shop):
    names = ["paid", "approved"]
    shop.app.register({"ask": PULL | {"signals": names}})
    run_id = shop.app.start()
    waits = [{"name": name, "n": 1, "wait": {"signals": [name]}} for name in names]
    shop.app.answer(shop.app.claim()[0], calls=waits, resume=True).expect(200)
    [unseen] = set(names) - set(shop.app.run(run_id)["steps"]["ask"]["waiting"]["signals"])
    console.go(shop.page_of(run_id))
    console.button("Signal").click()
    console.dialog.get_by_role("combobox").select_option(unseen)
    expect(console.dialog).to_contain_text("The one that has waited longest takes it")
    console.confirm()
    expect(console.toast).to_have_text(f"Sent {unseen}.")
