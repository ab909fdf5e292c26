"""Calls, undoing, labels, shared addresses, schedules, limits and scoped keys."""

import pytest
from playwright.sync_api import expect

from tests.console.shop import APPROVAL, PULL, STEPS, TRIGGER

TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"


def test_calls_are_paged_skipped_and_rewound(console, shop):
    shop.app.register({"sync": PULL})
    run_id = shop.app.start()
    pages = [{"name": "page", "n": n, "output": n * 7} for n in range(1, 30)]
    broken = {"name": "store", "n": 1, "error": {"message": "disk full", "retryable": False}}
    shop.app.answer(shop.app.claim()[0], calls=[*pages, broken], resume=True).expect(200)
    console.go(shop.page_of(run_id))
    calls = console.region("Calls")
    expect(calls).to_contain_text("to 30 of 30")
    expect(calls.locator("tbody tr").last).to_contain_text("disk full")
    console.button("Skip store").click()
    console.confirm()
    expect(calls.get_by_role("img", name="skipped")).to_be_visible()

    console.button("Earlier").click()
    console.button("page (3)").click()
    expect(console.dialog.locator("pre")).to_have_text("21")
    console.close_dialog()
    console.button("Rewind page (3)").click()
    console.confirm()
    expect(calls.locator("tbody tr")).to_have_count(2)


@pytest.mark.long
def test_undoing_a_deadline_an_output_and_a_trace(console, shop):
    steps = STEPS | {"release": PULL | {"undoes": "reserve"}}
    shop.app.register(steps, timeout_seconds=3600, output="steps.notify.output")
    headers = {"traceparent": f"00-{TRACE}-00f067aa0ba902b7-01"}
    body = {"workflow": "flow", "params": {"order": "A-1"}}
    run_id = shop.app.post("/runs", body, headers).expect(201)["id"]
    [undo] = shop.app.claim(waitSeconds=20)
    console.go(shop.page_of(run_id))
    expect(console.summary).to_contain_text("so its work is being undone")
    expect(console.main.locator(".node").first).to_have_text("reserveUndone")
    expect(console.button("Rewind to here")).to_have_count(0)
    expect(console.link(TRACE)).to_have_attribute("href", f"https://traces.example/show?id={TRACE}")

    shop.app.answer(undo).expect(200)
    shop.trouble = None
    shop.app.post("/workflows/flow/steps/notify/pause").expect(200)
    shop.app.post(f"/runs/{run_id}/redrive").expect(200)
    expect(console.main).to_contain_text("Deadlinein ")
    shop.app.post("/workflows/flow/steps/notify/resume").expect(200)
    console.button("Output").click()
    expect(console.region("Details")).to_contain_text('"order": "A-1"')


@pytest.mark.long
def test_labels_a_shared_address_and_a_follow_up(console, server, shop):
    shared = TRIGGER | {"shared": True, "params_map": {"invoice": "body.invoice"}}
    paid = {"filter": {"path": "body.type", "value": "paid"}, "signal": "approved"}
    follow_ups = [paid | {"match": {"invoice": "body.invoice"}}]
    labels = {"invoice": "params.invoice"}
    made = shop.app.register(APPROVAL, labels=labels, trigger=shared | {"follow_ups": follow_ups})
    never = {"filter": {"path": "body.type", "value": "other"}}
    shop.app.register({"a": None}, "audit", trigger=shared | never)
    run_id = server.deliver(made["triggerPath"], {"invoice": "in_1"}).expect(202)["run_id"]
    server.deliver(made["triggerPath"], {"invoice": "in_2"}).expect(202)
    server.deliver(made["triggerPath"], {"invoice": "in_1", "type": "paid"}).expect(200)

    console.go(f"runs?app={shop.id}&key=invoice:in_1")
    console.link("Look for the label invoice:in_1").click()
    expect(console.main.locator("tbody tr")).to_have_count(1)
    console.link(run_id[-8:]).click()
    console.button("History").click()
    expect(console.link("invoice: in_1")).to_be_visible()
    console.link("From a delivery").click()
    expect(console.main).to_contain_text("Applied to 1 run")
    results = console.region("At each workflow of this address").locator("tbody tr")
    expect(results).to_contain_text(["Ignoredaudit", "Appliedflow"])


@pytest.mark.long
def test_schedules_and_limits(console, shop):
    shop.app.register({"bill": PULL | {"limit": {"concurrency": 1, "key": "params.customer"}}})
    _, waiting, _ = (shop.app.start({"customer": name}) for name in ("big", "big", "small"))
    shop.app.claim(max=10)
    shop.app.put("/schedules/yearly", {"workflow": "flow", "cron": "0 0 1 1 *"}).expect(201)
    console.go(shop.page_of(waiting))
    console.link("See who is ahead.").click()
    limits = console.region("Limits").locator("tbody tr")
    expect(limits.filter(has_text="big")).to_contain_text(f"1 of 11{waiting[-8:]}")
    console.page.get_by_label("Limit key").fill("small")
    console.page.keyboard.press("Enter")
    expect(limits).to_have_count(1)

    console.region("Schedules").get_by_role("button", name="Pause").click()
    console.confirm()
    expect(console.region("Schedules").locator(".badge")).to_have_text("Paused")
    assert shop.app.get("/schedules/yearly").json["paused"]


@pytest.mark.long
def test_a_scoped_key_is_made_named_in_history_and_deleted(console, shop):
    console.go(f"apps/{shop.id}")
    console.button("Make a key").click()
    console.fill(Name="web shop")
    console.dialog.get_by_label("Scope").select_option("start")
    console.confirm()
    web_shop = shop.app.using(console.dialog.locator("pre").inner_text())
    console.dialog.get_by_role("button", name="Done").click()
    console.go(f"{shop.page_of(web_shop.start())}?tab=History")
    expect(console.region("Details")).to_contain_text("the key “web shop”")
    console.page.go_back()
    console.button("Delete").click()
    console.confirm()
    expect(console.main).to_contain_text("No scoped keys")
    web_shop.get("/runs").expect(401)
