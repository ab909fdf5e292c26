"""Each refusal and dead end names what to do next."""

import pytest
from playwright.sync_api import expect

from tests.console.shop import PULL, TRIGGER
from tests.support.databases import new_database
from tests.support.server import Server

SIGNED = TRIGGER | {"auth": {"mode": "github", "secret_from": "HOOK_SECRET"}}


@pytest.mark.long
def test_a_delivery_is_found_by_its_event_and_remembers_its_replay(console, server, shop):
    def register(kind):
        rules = {"filter": {"path": "body.kind", "value": kind}, "dedup": {"id_from": "body.id"}}
        return shop.app.register({"reserve": None}, trigger=TRIGGER | rules)["triggerPath"]

    address = register("payed")
    for n in range(55):
        server.deliver(address, {"kind": "paid", "id": f"{shop.id}-{n}"}).expect(200)
    console.go(f"deliveries?app={shop.id}")
    console.button("Load more").click()
    rows = console.main.locator("tbody tr")
    expect(rows).to_have_count(55)
    rows.last.get_by_role("link").click()
    register("paid")
    expect(console.main).to_contain_text("Delivery to flow")
    console.page.go_back()
    expect(rows).to_have_count(55)
    expect(rows.last).to_be_in_viewport()

    console.go("deliveries")
    console.page.get_by_label("Event id").fill(f"{shop.id}-7")
    console.page.keyboard.press("Enter")
    expect(rows).to_have_count(1)
    console.button("Replay").click()
    console.confirm()
    expect(console.toast).to_have_text("The replay was accepted.")
    [replay] = shop.app.items("/deliveries?outcome=accepted")
    console.link(replay["replayOf"][-8:]).click()
    expect(console.main).to_contain_text(f"and accepted: run {replay['runId'][-8:]}")
    console.button("Replay").click()
    expect(console.dialog).to_contain_text("This event has already taken effect")


def test_a_replay_of_a_replay_counts_even_if_made_since_the_preview(console, server, shop):
    def register(kind):
        trigger = TRIGGER | {"filter": {"path": "body.kind", "value": kind}}
        return shop.app.register({"reserve": None}, trigger=trigger)["triggerPath"]

    server.deliver(register("payed"), {"kind": "paid"}).expect(200)
    [first] = shop.app.items("/deliveries")
    shop.app.post(f"/deliveries/{first['id']}/replay")
    second = shop.app.items("/deliveries")[0]
    console.go(f"apps/{shop.id}/deliveries/{first['id']}")
    console.button("Replay").click()
    expect(console.dialog).to_contain_text("no effect so far")
    register("paid")
    shop.app.post(f"/deliveries/{second['id']}/replay")
    console.confirm()
    expect(console.alert).to_contain_text("someone has just replayed")
    expect(console.dialog).to_contain_text("This event has already taken effect")
    assert len(shop.app.items("/runs")) == 1


def test_a_refused_delivery_names_its_secret(console, server, shop):
    shop.app.put("/trigger-secrets/HOOK_SECRET", {"value": "the right value"}).expect(204)
    server.deliver(shop.app.register({"a": None}, trigger=SIGNED)["triggerPath"], {}).expect(403)
    console.go(f"apps/{shop.id}/deliveries/{shop.app.items('/deliveries')[0]['id']}")
    expect(console.main).to_contain_text("HOOK_SECRET, which is set in the app's trigger secrets")
    expect(console.main).to_contain_text("send it again from the sender")


@pytest.mark.long
def test_a_files_secret_is_said_to_come_from_the_environment(new_console, tmp_path):
    file = tmp_path / "served.yaml"
    file.write_text(f"id: served\ntrigger: {SIGNED}\nsteps: {{a: {PULL}}}")
    with (
        new_database(tmp_path) as environ,
        Server(tmp_path, environ | {"HOOK_SECRET": "the right value"}, file) as server,
    ):
        console = new_console(server)
        console.sign_in("apps/default")
        console.button("Add a secret").click()
        console.fill(Name="HOOK_SECRET")
        expect(console.dialog).to_contain_text("reads HOOK_SECRET from the server's environment")


@pytest.mark.long
def test_a_new_key_survives_escape_and_a_refused_handler_names_the_setting(console, shop):
    console.button("Register an app").click()
    console.fill(Name="Not An Id")
    console.confirm()
    expect(console.alert).to_contain_text("Name: Must be 1 to 64")
    # The server is allowed 127.0.0.1 alone. The app gets no workflow, so nothing is pushed.
    console.fill(Name=f"{shop.id}-b", Handler="http://127.0.0.3:9/tasks")
    console.confirm()
    expect(console.dialog).to_contain_text("set FOLIOT_HANDLER_ALLOW_CIDRS=")
    for _ in range(3):
        console.page.keyboard.press("Escape")
    console.go(f"apps/{shop.id}-b")
    expect(console.dialog.locator("pre")).to_contain_text("fol_")
    console.dialog.get_by_role("button", name="Done").click()
    expect(console.main).to_contain_text("set FOLIOT_HANDLER_ALLOW_CIDRS=")


@pytest.mark.long
def test_waits_are_counted_and_the_most_urgent_lead(console, shop):
    for name, seconds in (("urgent", 600), ("flow", 9000)):
        wait = {"wait": {"signal": "approved", "timeout_seconds": seconds}}
        shop.app.register({"approve": wait}, name)
    for workflow in ["urgent"] + ["flow"] * 7:
        shop.app.start(workflow=workflow)
    console.go(f"?app={shop.id}")
    waits = console.region("Approvals and other signals")
    expect(waits).to_contain_text("See all 8")
    expect(waits.locator("tbody tr").first).to_contain_text("urgent")


@pytest.mark.long
def test_an_earlier_reply_and_who_repaired_are_a_click_away(console, shop):
    run_id = shop.failed_run()
    shop.trouble = None
    shop.app.post(f"/runs/{run_id}/redrive", {"reason": "mended"}).expect(200)
    console.go(shop.page_of(run_id))
    console.button("the carrier is down").click()
    expect(console.dialog).to_contain_text("HTTP 503")
    console.close_dialog()
    console.button("History").click()
    console.button("Who did what").click()
    expect(console.main.locator("tbody tr")).to_contain_text(["Run started", "ops mended"])
    expect(console.main.locator("tbody tr")).to_have_count(2)


def test_a_repaired_child_leads_to_a_redrive_of_its_parent(console, shop):
    shop.app.register({"order": {"workflow": {"id": "flow"}}}, "parent")
    run_id = shop.app.start(workflow="parent")
    child_id = shop.app.ended(run_id)["steps"]["order"]["childRunId"]
    shop.trouble = None
    shop.app.post(f"/runs/{child_id}/redrive").expect(200)
    console.go(shop.page_of(child_id))
    expect(console.button("Redrive the parent")).to_be_visible()
    console.link("order").click()
    expect(console.main).to_contain_text("The child of order was repaired since")
    console.button("Redrive the parent").click()
    console.confirm()
    expect(console.summary).to_contain_text("Completed in")


def test_a_preview_that_failed_can_be_tried_again(console, shop):
    console.go(shop.page_of(shop.failed_run()))
    console.page.route("**/redrive", lambda route: route.abort(), times=1)
    console.button("Redrive").click()
    console.dialog.get_by_role("button", name="Try again").click()
    expect(console.plan()).to_have_text(["ship"])


@pytest.mark.long
def test_a_description_keeps_its_lines(console, shop):
    shop.app.patch("", {"description": "one\r\ntwo "}).expect(200)
    console.go(f"apps/{shop.id}")
    console.button("Edit").click()
    console.fill(Handler="https://handler.example/other")
    console.confirm()
    expect(console.main).to_contain_text("handler.example/other")
    assert shop.app.get("").json["description"] == "one\r\ntwo "
