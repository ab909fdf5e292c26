"""Chromium, kept to the one server that a test started."""

import re
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.databases import OPERATOR_TOKEN

PATIENCE_MS = 20_000
OFFLINE_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE 127.0.0.2",
]

expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def chromium():
    program = shutil.which("chromium")
    if program is None:
        pytest.skip("the console's tests need chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE_FLAGS)
        yield browser
        browser.close()


class Console:
    """One tab. `faults` gathers script errors, policy violations and requests to other hosts."""

    def __init__(self, browser, server, **options):
        self.url = server.url
        self.faults = []
        self.context = browser.new_context(**options)
        self.context.set_default_timeout(PATIENCE_MS)
        self.context.route(re.compile(f"^(?!{re.escape(self.url)}/)"), self._refuse)
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("console", self._note)
        self.dialog = self.page.get_by_role("dialog")
        self.alert = self.dialog.get_by_role("alert")
        self.toast = self.page.locator(".toast")
        self.main = self.page.get_by_role("main")
        self.summary = self.page.locator(".summary")

    def _refuse(self, route):
        self.faults.append(route.request.url)
        route.abort()

    def _note(self, message):
        if message.type == "error" and "Failed to load resource" not in message.text:
            self.faults.append(message.text)

    def open(self, address=""):
        self.page.goto(f"{self.url}/console/{address}")

    def sign_in(self, address="", token=OPERATOR_TOKEN):
        self.open(address)
        self.page.get_by_label("Token").fill(token)
        self.page.keyboard.press("Enter")
        expect(self.page.get_by_role("navigation", name="Sections")).to_be_visible()

    def go(self, address):
        """As the browser's Back and Forward do, with no new page load."""
        self.page.evaluate(
            "to => { history.pushState(null, '', to); dispatchEvent(new Event('popstate')) }",
            f"/console/{address}",
        )

    def button(self, name):
        return self.main.get_by_role("button", name=name, exact=True)

    def link(self, name):
        return self.page.get_by_role("link", name=name, exact=True)

    def region(self, name):
        return self.page.get_by_role("region", name=name, exact=True)

    def plan(self, heading="Will run"):
        return self.dialog.get_by_role("list", name=heading).locator("b")

    def confirm(self):
        self.dialog.locator("[type=submit]").click()

    def fill(self, **values):
        for label, value in values.items():
            self.dialog.get_by_label(label.replace("_", " ")).fill(value)

    def close_dialog(self):
        self.dialog.get_by_role("button", name="Close").click()

    def lose_a_reply(self, pattern):
        """The server carries out the next such request, and the page never hears of it."""

        def lose(route):
            route.fetch()
            route.abort()

        self.page.route(pattern, lose, times=1)

    def refresh(self):
        """What a tab does when it is looked at again, so that no test waits for a timer."""
        self.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
