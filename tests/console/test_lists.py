"""Runs, bulk jobs, deliveries and workflows."""

from urllib.parse import unquote

from playwright.sync_api import expect

from tests.console.shop import STEPS, TRIGGER


def test_a_group_of_failures_is_redriven_in_bulk(console, shop):
    run_ids = [shop.failed_run(f"A-{n}") for n in range(3)]
    console.go(f"?app={shop.id}")
    expect(console.region("Failures")).to_contain_text("the carrier is down")
    expect(console.region("Runs started")).to_contain_text("Failed3")
    console.button("Redrive").click()
    expect(console.dialog).to_contain_text("3 runs. 3 would be changed, and 0 refused.")
    expect(console.dialog.get_by_role("listitem")).to_contain_text(["ship", "notify"])
    assert {shop.app.run(run_id)["status"] for run_id in run_ids} == {"failed"}

    too_late = shop.failed_run("after the preview")
    shop.trouble = None
    console.confirm()
    expect(console.main).to_contain_text("3 of 3")
    assert {shop.app.ended(run_id)["status"] for run_id in run_ids} == {"completed"}
    assert shop.app.run(too_late)["status"] == "failed"


def test_a_selection_becomes_a_job_that_can_be_cancelled(console, shop):
    for order in ("A-1", "A-2", "A-3"):
        shop.failed_run(order)
    console.go(f"runs?app={shop.id}")
    console.page.get_by_label("Select all shown").check()
    console.page.get_by_label("Select A-2").uncheck()
    console.button("Act on 2 selected").click()
    console.dialog.get_by_label("Action").select_option("rewind")
    expect(console.dialog).to_contain_text("Fill in “Step” for a preview.")
    console.dialog.get_by_label("Action").select_option("cancel")
    expect(console.alert).to_contain_text("None of the 2 runs can take this")
    console.dialog.get_by_label("Action").select_option("redrive")
    console.dialog.get_by_label("Runs a second").fill("0.01")
    console.confirm()
    expect(console.main).to_contain_text("1 of 2")
    console.button("Cancel").click()
    console.confirm()
    expect(console.main).to_contain_text("Cancelled byops")
    console.link("Bulk jobs").first.click()
    expect(console.main.get_by_role("row").filter(has_text=f"{shop.id} ·")).to_have_count(1)


def test_a_filter_that_ends_in_the_future_spares_runs_after_the_preview(console, shop):
    previewed = shop.failed_run()
    end = "2999-01-01T00:00:30.500Z"
    console.go(f"runs?app={shop.id}&createdBefore={end}")
    console.page.get_by_label("Key", exact=True).fill("A-1")
    console.page.keyboard.press("Enter")
    assert unquote(console.page.url).endswith(f"{end}&key=A-1")
    console.button("Act on all matching").click()
    console.dialog.get_by_label("Action").select_option("purge")
    expect(console.dialog).to_contain_text("This deletes 1 run for good")
    console.dialog.get_by_label("type the number").fill("1")
    expect(console.dialog).to_contain_text(f"In {shop.id}.")

    too_late = shop.failed_run()
    console.confirm()
    expect(console.main).to_contain_text("1 of 1")
    shop.app.get(f"/runs/{previewed}").expect(404)
    shop.app.get(f"/runs/{too_late}").expect(200)


def test_rows_hold_still_and_retrying_stands_out(console, shop):
    first, _ = shop.failed_run("first"), shop.failed_run("second")
    console.go(f"runs?app={shop.id}&status=failed,running")
    rows = console.main.locator("tbody tr")
    console.page.get_by_label("Select first").check()
    before = rows.last.bounding_box()

    shop.trouble = None
    shop.app.post(f"/runs/{first}/redrive").expect(200)
    shop.app.ended(first)
    shop.trouble = "busy"
    shop.app.register(STEPS | {"ship": {"retry": {"base_delay_ms": 60_000}}}, key="params.order")
    shop.app.start({"order": "third", "retryable": True})
    console.refresh()
    expect(rows).to_contain_text(["Failedsecond", "Completedfirst"])
    expect(console.page.get_by_label("Select first")).to_be_focused()
    expect(console.page.get_by_label("Select first")).to_be_checked()
    assert rows.last.bounding_box() == before

    console.button("Show 1 new run").click()
    expect(rows).to_contain_text(["Retryingthird", "Failedsecond"])
    expect(rows.first).to_contain_text("has failed 1 attempt with “busy”, and tries again in")


def test_an_ignored_delivery_is_replayed(console, server, shop):
    def register(kind):
        trigger = TRIGGER | {"filter": {"path": "body.kind", "value": kind}}
        return shop.app.register({"reserve": None}, "hooked", trigger=trigger)["triggerPath"]

    address = register("payed")
    console.go(f"deliveries?app={shop.id}")
    expect(console.main).to_contain_text("foliot send")
    server.deliver(address, {"kind": "paid"}).expect(200)
    register("paid")
    console.refresh()
    expect(console.main.locator("tbody tr")).to_contain_text(['is "paid", expected "payed"'])
    console.button("Replay").click()
    console.confirm()
    expect(console.main.locator(".badge")).to_have_text("Accepted")

    [run] = shop.app.items("/runs")
    console.link(run["id"][-8:]).click()
    console.button("Delivery").click()
    expect(console.region("Details")).to_contain_text('{"kind": "paid"}')


def test_a_workflow_is_read_paused_and_started(console, shop):
    schedule = {"cron": "0 0 1 1 *", "params": {"order": "yearly"}}
    schema = {"type": "object", "required": ["order"]}
    shop.app.register({"only": None}, trigger=TRIGGER, schedule=schedule, params_schema=schema)
    console.go(f"workflows?app={shop.id}")
    console.link("flow").click()
    expect(console.main).to_contain_text(f"{console.url}/hooks/{shop.id}/orders")
    expect(console.main).to_contain_text("Next scheduled runin ")
    console.page.get_by_label("Version").select_option("1")
    expect(console.main.locator(".node b")).to_have_text(list(STEPS))
    console.page.go_back()
    expect(console.main.locator(".node b")).to_have_text(["only"])

    console.region("Step").get_by_role("button", name="Pause").click()
    console.confirm()
    console.button("Start a run").click()
    console.dialog.get_by_label("Parameters").fill("{}")
    console.confirm()
    expect(console.dialog.get_by_role("alert")).to_contain_text("order")
    expect(console.dialog.locator("[type=submit]")).to_be_focused()
    console.dialog.get_by_label("Parameters").fill('{"order": 1}')
    console.confirm()
    console.button("Resume only").click()
    console.confirm()
    expect(console.summary).to_contain_text("Completed in")
