"""The main screens, from a server on Postgres."""

from playwright.sync_api import expect

from tests.console.shop import APPROVAL, TRIGGER, Shop
from tests.support.databases import new_database
from tests.support.handler import Handler
from tests.support.server import Server


def test_the_main_screens_on_postgres(new_console, cluster, tmp_path):
    with (
        new_database(tmp_path, cluster) as environ,
        Server(tmp_path, environ, "--workers", 1) as server,
        Handler() as handler,
    ):
        shop = Shop(server, handler)
        shop.failed_run("A-1")
        server.deliver(shop.app.register(APPROVAL, "payout", trigger=TRIGGER)["triggerPath"], {})
        console = new_console(server)
        console.sign_in()
        expect(console.region("Approvals and other signals")).to_contain_text("See all 1")
        shop.trouble = None
        console.button("Redrive").click()
        console.dialog.get_by_role("button", name="Redrive 1 run").click()
        console.link("A-1").click()
        expect(console.summary).to_contain_text("Completed in")
        expect(console.region("Details")).to_contain_text("the carrier is down")
        for section, text in [
            ("Runs", "approve is waiting"),
            ("Bulk jobs", "Redrive: 1 run"),
            ("Deliveries", "Accepted"),
            ("Workflows", "/orders"),
        ]:
            console.link(section).first.click()
            expect(console.main).to_contain_text(text)
