"""What is on the screen is current, or says that it is not."""

import re

import pytest
from playwright.sync_api import expect

from tests.console.shop import PULL, STEPS


def test_a_failure_leads_while_another_step_sleeps(console, shop):
    shop.app.register({"nap": {"sleep": {"seconds": 900}}, "ship": None})
    console.go(shop.page_of(shop.app.start()))
    expect(console.summary).to_contain_text("Step ship failed with “the carrier is down”. Step nap")
    expect(console.main.locator(".heading .badge")).to_have_text("Step failed")


@pytest.mark.long
def test_rows_the_plot_and_a_selection_follow_changes_made_elsewhere(console, shop):
    shop.app.register({"work": PULL}, key="params.n")
    for n in range(60):
        shop.app.start({"n": n})
    console.go(f"runs?app={shop.id}&status=running")
    console.button("Load more").click()
    console.page.get_by_label("Select 0", exact=True).check()
    shop.app.post("/bulk-jobs", {"action": "cancel", "filter": {"status": "running"}}).expect(202)
    last = shop.app.items("/runs?key=59")[0]["id"]
    shop.app.ended(last)
    shop.app.start({"n": "new"})
    console.refresh()
    expect(console.main.locator("tbody .badge")).to_have_text(["Cancelled"] * 60)
    console.button("Show 1 new run").click()
    expect(console.button("Act on 1 selected")).to_be_visible()

    console.go(f"?app={shop.id}")
    expect(console.region("Runs started")).to_contain_text("Running1")
    shop.app.post(f"/runs/{last}/redrive").expect(200)
    console.page.evaluate("dispatchEvent(new Event('learned'))")  # As when time passes.
    expect(console.main.locator(".tiles")).to_contain_text("Running2")
    assert "Running2" in console.region("Runs started").text_content()


def test_the_filters_that_show_are_those_that_apply(console, shop):
    run_id = shop.failed_run("A-1")
    shop.failed_run("A-2")
    console.go(f"runs?app={shop.id}&status=failed,running&createdAfter=2001-01-01T00:00:00Z")
    chips = console.main.get_by_role("list", name="Filters in force").get_by_role("button")
    expect(chips).to_have_text(
        [re.compile("failed or running"), re.compile(r"after: \w+ \d+, 200")]
    )
    search, rows = console.page.get_by_label("Key", exact=True), console.main.locator("tbody tr")
    search.press_sequentially("A-1")
    console.button("Failed").click()
    expect(rows).to_contain_text(["A-1"])
    assert {"status=failed", "key=A-1"} <= set(console.page.url.split("&"))
    search.clear()
    expect(rows).to_have_count(2)
    search.fill(run_id)
    search.press("Enter")
    expect(console.region("Runs")).to_contain_text("this one has that id")
    expect(rows).to_contain_text(["A-1"])


def test_an_attempt_that_was_rewound_past_has_ended(console, shop):
    shop.app.register({"first": PULL, "second": PULL | {"depends_on": ["first"]}})
    run_id = shop.app.start()
    shop.app.answer(shop.app.claim()[0]).expect(200)
    shop.app.claim()
    shop.app.post(f"/runs/{run_id}/rewind", {"step": "first"}).expect(200)
    console.go(shop.page_of(run_id))
    expect(console.region("Details")).to_contain_text("second #1, abandoned")


@pytest.mark.long
def test_buttons_follow_what_others_do(console, shop):
    run_id = shop.failed_run()
    console.go(shop.page_of(run_id))
    expect(console.button("Pause")).to_be_visible()
    shop.app.post("/workflows/flow/steps/ship/pause", {"reason": "outage"}).expect(200)
    console.refresh()
    expect(console.region("Step")).to_contain_text("Paused just now by ops: outage")
    console.button("Resume").click()
    console.fill(Reason="it is over")
    console.confirm()
    expect(console.region("Step")).to_contain_text("Resumed just now by ops: it is over")

    shop.app.delete(f"/runs/{run_id}").expect(204)
    console.refresh()
    expect(console.main.get_by_role("alert")).to_contain_text("may have been deleted")
    expect(console.main.get_by_role("button")).to_have_count(0)

    shop.app.register(STEPS, params_schema={"type": "object", "required": ["newer"]})
    console.go(f"apps/{shop.id}/workflows/flow?version=1")
    console.button("Start a run").click()
    expect(console.dialog.get_by_label("Parameters")).to_have_value(re.compile("newer"))
    shop.app.delete("/workflows/flow").expect(204)
    console.refresh()
    expect(console.main).to_contain_text("This workflow was deleted")
    expect(console.button("Start a run")).to_have_count(0)


@pytest.mark.long
def test_a_screen_says_how_old_it_is_while_the_server_is_slow(console, shop):
    run_id, held = shop.failed_run(), []
    console.go(shop.page_of(run_id))
    expect(console.summary).to_be_visible()
    console.page.route(f"**/runs/{run_id}", lambda route: held.append(route), times=1)
    console.refresh()
    expect(console.page.get_by_role("alert")).to_contain_text("what you see is from")
    held[0].continue_()
    expect(console.page.get_by_role("alert")).to_have_count(0)


@pytest.mark.long
def test_no_app_is_left_out(console, server):
    apps = [server.new_app(f"z-many-{n:02}") for n in range(35)]
    apps[-1].register({"work": None}, "the-last")
    apps[-1].post("/workflows/the-last/steps/work/pause").expect(200)
    console.go("settings")
    console.link(apps[-1].id).wait_for()
    for screen in ("", "workflows"):
        console.go("nowhere")
        console.go(screen)
        expect(console.main).to_contain_text("the-last")
