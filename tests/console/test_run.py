"""One run: reading it, and every way to change it."""

import re
from contextlib import contextmanager

from playwright.sync_api import expect

from foliot.engine.rules.attempts import OWN_FAULT
from foliot.engine.rules.steps import describe
from tests.console.shop import APPROVAL, STEPS

BIG = 9007199254740993


def test_a_failed_run_is_found_previewed_and_redriven(console, shop):
    run_id = shop.failed_run("find-me")
    shop.failed_run("not-me")
    console.link("Runs").click()
    expect(console.link("not-me")).to_be_visible()
    # The second filter is given while the first has yet to be answered.
    console.page.route("**/runs?status=failed&limit=50", lambda route: route.abort())
    console.button("Failed").click()
    console.page.get_by_label("Key", exact=True).fill("find-me")
    console.page.keyboard.press("Enter")
    expect(console.page).to_have_url(f"{console.url}/console/runs?status=failed&key=find-me")
    expect(console.main.locator("tbody tr")).to_have_count(1)
    console.page.unroute("**/runs?status=failed&limit=50")
    console.link("find-me").click()
    expect(console.summary).to_contain_text("Step ship failed with “the carrier is down”")
    expect(console.region("Details").locator("tbody tr")).to_have_count(2)

    console.button("Redrive").click()
    expect(console.plan()).to_have_text(["ship"])
    expect(console.plan("May run")).to_have_text(["notify"])
    assert shop.app.run(run_id)["status"] == "failed"
    shop.trouble = None
    console.dialog.get_by_label("Reason").fill("the carrier is back")
    console.confirm()
    expect(console.summary).to_contain_text("Completed in")
    console.button("History").click()
    expect(console.region("Details")).to_contain_text("ops the carrier is back")


def test_a_redrive_by_keyboard_onto_a_version_newer_than_the_page(console, shop):
    console.go(shop.page_of(shop.failed_run()))
    console.button("Redrive").focus()
    shop.app.register(STEPS | {"audit": {"depends_on": ["ship"]}})
    keyboard = console.page.keyboard
    keyboard.press("Enter")
    expect(console.dialog.get_by_label("Workflow version")).to_be_focused()
    keyboard.press("ArrowDown")
    expect(console.dialog).to_contain_text("audit")
    expect(console.dialog.locator("[type=submit]")).to_be_enabled()
    keyboard.press("Tab")
    keyboard.press("Enter")
    expect(console.link("flow v2")).to_be_visible()


def test_skip_rewind_and_purge(console, shop):
    run_id = shop.failed_run()
    console.go(shop.page_of(run_id))
    console.button("Skip").click()
    console.dialog.get_by_label("Output").fill("{by hand")
    expect(console.dialog.get_by_role("alert")).to_contain_text("Output is not JSON")
    expect(console.dialog.locator("[type=submit]")).to_be_disabled()
    console.dialog.get_by_label("Output").fill('{"by": "hand"}')
    expect(console.plan()).to_have_text(["notify"])
    console.confirm()
    expect(console.dialog).to_have_count(0)
    assert shop.app.ended(run_id)["steps"]["ship"]["output"] == {"by": "hand"}

    console.main.locator(".node").first.click()
    console.page.keyboard.press("ArrowRight")
    console.button("Rewind to here").click()
    expect(console.plan()).to_have_text(["ship"])
    console.confirm()
    expect(console.summary).to_contain_text("Step ship failed")

    console.button("Purge").click()
    console.confirm()
    expect(console.page).to_have_url(f"{console.url}/console/runs")
    shop.app.get(f"/runs/{run_id}").expect(404)


def test_an_approval_a_pause_and_a_cancellation(console, shop):
    shop.app.register(APPROVAL, "payout")
    shop.app.post("/workflows/payout/steps/pay/pause").expect(200)
    run_id = shop.app.start(workflow="payout")
    console.go(f"?app={shop.id}")
    expect(console.region("Paused steps")).to_contain_text("pay")
    console.button("Send approved").click()
    console.dialog.get_by_label("Payload").fill("{by")
    expect(console.dialog.get_by_role("alert")).to_contain_text("is not JSON")
    console.dialog.get_by_label("Payload").fill("{}")
    expect(console.dialog.get_by_role("listitem")).to_have_text(["pay"])
    console.confirm()
    expect(console.region("Approvals and other signals")).to_have_count(0)

    console.go(shop.page_of(run_id))
    expect(console.summary).to_contain_text("Step pay is paused")
    console.button("Cancel").click()
    console.confirm()
    expect(console.summary).to_contain_text("Cancelled")


def test_large_numbers_keep_their_digits_through_a_state_edit(console, shop):
    run_id = shop.failed_run(id=BIG, state={"ids": [BIG], "kept": BIG, "dropped": 1})
    console.go(f"{shop.page_of(run_id)}?tab=Parameters")
    expect(console.region("Details")).to_contain_text(f'"id": {BIG}')
    console.button("Edit state").click()
    editor = console.dialog.get_by_role("textbox", name="State")
    shown = editor.input_value()
    assert shown.count(str(BIG)) == 2

    editor.fill(re.sub(r'"dropped": 1', '"dropped": null', shown))
    expect(console.dialog.get_by_role("alert")).to_contain_text("cannot be set to null")
    editor.fill(shown.replace('"dropped": 1', f'"__proto__": {BIG + 2}').replace("[", "[7,"))
    console.confirm()
    expect(console.dialog).to_have_count(0)
    assert shop.app.run(run_id)["state"] == {"ids": [7, BIG], "kept": BIG, "__proto__": BIG + 2}

    console.button("Edit state").click()
    editor.fill("{}")
    expect(console.dialog.locator(".preview")).to_contain_text('"kept": null')
    shop.app.patch(f"/runs/{run_id}/state", {"patch": {"meanwhile": 1}}).expect(200)
    console.confirm()
    expect(console.dialog.get_by_role("alert")).to_be_visible()
    assert shop.app.run(run_id)["state"]["kept"] == BIG


def test_a_parent_leads_to_its_child_and_back(console, shop):
    shop.app.register({"order": {"workflow": {"id": "flow"}}}, "parent")
    run_id = shop.app.start(workflow="parent")
    child_id = shop.app.ended(run_id)["steps"]["order"]["childRunId"]
    console.go(shop.page_of(run_id))
    console.link(f"Run {child_id[-8:]}").click()
    expect(console.summary).to_contain_text("Step ship failed")
    expect(console.button("Purge")).to_have_count(0)
    console.link("order").click()
    expect(console.region("Step")).to_contain_text("child_failed")


def test_a_run_of_a_thousand_steps(console, shop):
    steps = {f"s{n}": {"depends_on": [f"s{n - 1}"]} for n in range(1, 1000)}
    shop.app.register({"s0": {"dispatch": "pull"}, **steps}, "long")
    console.go(shop.page_of(shop.app.start(workflow="long")))
    expect(console.summary).to_contain_text("Step s0 is waiting for a worker")
    expect(console.main.locator(".node")).to_have_count(1000)
    console.region("Step").get_by_label("Step").select_option("s999")
    expect(console.region("Step")).to_contain_text("waiting for s998 to end")
    expect(console.main.locator(".node").last).to_be_in_viewport()


def test_a_run_of_ten_thousand_items(console, shop):
    shop.app.register({"bill": {"dispatch": "pull", "for_each": "params.all"}}, "wide")
    run_id = shop.app.start({"all": [f"customer-{n}" for n in range(10_000)]}, "wide")
    [task] = [task for task in shop.app.claim(max=10) if task["index"] == 7]
    error = {"message": "no card", "retryable": False}
    shop.app.answer(task, "fail", error=error).expect(200)

    console.go(f"{shop.page_of(run_id)}?tab=Parameters")
    expect(console.summary).to_contain_text("has done 0 of 10,000 items (1 failed)")
    items = console.main.locator(".item")
    expect(items).to_have_count(25)
    console.button("Load more").click()
    expect(items).to_have_count(50)
    assert console.page.locator("*").count() < 5000

    console.page.get_by_label("Item status").select_option("failed")
    expect(items).to_have_count(1)
    items.get_by_text("customer-7").first.click()
    expect(items).to_contain_text("no card")
    console.button("Skip item").click()
    console.confirm()
    expect(console.summary).to_contain_text("has done 1 of 10,000 items, and")


@contextmanager
def showing(console, shop, run_id, **changes):
    """The run's page, with these members changed in its steps. Every other reply is real."""
    run, address = shop.app.run(run_id), f"{console.url}/{shop.page_of(run_id)}"
    for name, members in changes.items():
        run["steps"][name] |= members
    if any(step["waiting"] for step in run["steps"].values()):
        run |= {"status": "running", "error": None, "endedAt": None}
    console.page.route(address, lambda route: route.fulfill(json=run))
    console.go(shop.page_of(run_id))
    yield run
    console.page.unroute(address)


def test_an_output_that_was_left_out_is_loaded_on_request(console, shop):
    shop.trouble = None
    run_id = shop.app.start({"order": "<b>A-1</b>"})
    shop.app.ended(run_id)
    step = console.region("Step")
    with showing(console, shop, run_id, reserve={"output": None, "outputOmitted": True}) as run:
        for name, title, blocks in [("ship", "Inputs", 1), ("reserve", "Output", 0)]:
            step.get_by_label("Step").select_option(name)
            expect(step.locator("pre")).to_have_count(blocks)
            part = step.locator(".titled", has=console.page.get_by_role("heading", name=title))
            expect(part).to_contain_text("The output of reserve was left out")
            expect(step).not_to_contain_text("null")
            console.button("Load the output of reserve").click()
            expect(part.locator("pre")).to_contain_text('"order": "<b>A-1</b>"')

        shop.app.post(f"/runs/{run_id}/rewind", {"step": "reserve"}).expect(200)
        run["steps"]["reserve"]["endedAt"] = shop.app.ended(run_id)["steps"]["reserve"]["endedAt"]
        with console.page.expect_response("**/steps/reserve/output"):
            console.refresh()


def test_a_step_that_foliot_could_not_store_is_not_said_to_have_failed(console, shop):
    waiting = {"reason": "retry", "until": "2999-01-01T00:00:00.000Z"}
    ship = {"status": "waiting", "attempts": 0, "error": describe(OWN_FAULT), "waiting": waiting}
    with showing(console, shop, shop.failed_run(), ship=ship):
        expect(console.summary).to_contain_text(
            "Step ship is held up because Foliot could not store a change to it, and tries again in"
        )
        expect(console.region("Step")).to_contain_text("Its log says why")


def test_a_pending_step_that_is_queued_waits_for_its_turn(console, shop):
    pending = {"status": "pending", "error": None}
    ship = pending | {"waiting": {"reason": "dependencies", "until": None, "on": ["notify"]}}
    notify = pending | {"waiting": {"reason": "queued", "until": None}}
    with showing(console, shop, shop.failed_run(), ship=ship, notify=notify):
        expect(console.summary).to_contain_text("Step notify is waiting for its turn to start.")
