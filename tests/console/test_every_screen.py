"""What must hold on every screen."""

import pytest
from playwright.sync_api import expect

from tests.console.shop import APPROVAL, STEPS, TRIGGER
from tests.support.databases import READONLY_TOKEN

MARKUP = "<img src=x onerror=alert(1)><b id=injected>"
READING = {
    "Copy",
    "Timeline",
    "Parameters",
    "State",
    "History",
    "Delivery",
    "The handler's reply",
    MARKUP,
    *STEPS,
    *APPROVAL,
}


@pytest.fixture
def screens(server, shop):
    """Addresses, each of which shows markup that a user supplied."""
    app, shop.trouble = shop.app, MARKUP
    app.patch("", {"description": MARKUP}).expect(200)
    trigger = TRIGGER | {"params_map": {"order": "body.order"}}
    hook = app.register(STEPS, key="params.order", description=MARKUP, trigger=trigger)
    run_id = server.deliver(hook["triggerPath"], {"order": MARKUP}).expect(202)["run_id"]
    app.ended(run_id)
    app.register(APPROVAL, "payout", key="params.order")
    waiting = app.start({"order": MARKUP}, "payout")
    app.post("/workflows/payout/steps/pay/pause", {"reason": MARKUP}).expect(200)
    slow = {"action": "cancel", "runIds": ["a", "b"], "perSecond": 0.001, "reason": MARKUP}
    job = app.post("/bulk-jobs", slow).expect(202)
    [delivery] = app.items("/deliveries")
    run = shop.page_of(run_id)
    return [
        *(f"{name}?app={shop.id}" for name in ("", "runs", "jobs", "workflows")),
        *(f"{run}?tab={tab}" for tab in ("Timeline", "Parameters", "History", "Delivery")),
        shop.page_of(waiting),
        f"apps/{shop.id}/bulk-jobs/{job['id']}",
        f"apps/{shop.id}/deliveries/{delivery['id']}",
        f"apps/{shop.id}/workflows/flow",
        f"apps/{shop.id}",
        "settings",
    ]


def visit_each(console, screens):
    for address in screens:
        console.go("nowhere")
        console.go(address)
        expect(console.main).to_contain_text(MARKUP)
        yield address


def test_markup_stays_text_and_fits_a_phone(new_console, server, screens):
    server.post("/workspaces", {"name": MARKUP, "ownerEmail": "owner@example.com"}).expect(201)
    console = new_console(server, viewport={"width": 375, "height": 700})
    console.sign_in()
    for address in visit_each(console, screens):
        assert console.main.locator("img, #injected").count() == 0, address
        assert console.page.evaluate("document.documentElement.scrollWidth") == 375, address
    expect(console.region("Workspaces").get_by_role("link", name=MARKUP)).to_be_visible()


def test_a_viewer_is_offered_no_action(signed_out, shop, screens):
    console = signed_out
    console.sign_in(token=READONLY_TOKEN)
    for address in visit_each(console, screens):
        buttons = console.main.locator(
            "button:visible:not(.node, .quiet, .segments *, .link:text-matches('^[0-9]+$'))"
        ).all_inner_texts()
        assert set(buttons) <= READING, address
        assert console.main.get_by_role("checkbox").count() == 0, address
    console.go(f"deliveries?app={shop.id}")
    expect(console.main.locator("tbody tr")).to_have_count(1)
    expect(console.main.get_by_role("button")).to_have_count(0)


def test_a_graph_fits_and_long_names_can_be_told_apart(console, shop):
    names = [f"synchronise_invoices_with_the_ledger_{n}" for n in range(6)]
    steps = {name: {"depends_on": names[:n][-1:]} for n, name in enumerate(names)}
    shop.app.register(steps, key="params.order", description="A long story. " * 40)
    run_ids = [shop.app.start({"order": "cs_test_" * 20 + end}) for end in ("one", "two")]
    console.go(shop.page_of(run_ids[0]))
    expect(console.summary).to_contain_text("Completed in")
    assert console.page.viewport_size["width"] == 1280
    expect(console.main.locator(".node").last).to_be_in_viewport(ratio=1)
    expect(console.region("Details").get_by_text("ledger_0")).to_be_in_viewport(ratio=1)

    console.go(f"runs?app={shop.id}")
    expect(console.main.locator("tbody a")).to_contain_text(["_two", "_one"])
    console.go(f"workflows?app={shop.id}")
    story = console.main.get_by_text("A long story.")
    story.hover()
    expect(story).to_have_attribute("title", "A long story. " * 40)
