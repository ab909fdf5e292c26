"""Signing in, losing access, and the settings that grant it."""

import base64
import json

import pytest
from playwright.sync_api import expect

from tests.access.clerk import Clerk, address
from tests.support.databases import new_database
from tests.support.server import Server

CLERK_HOST = "clerk.stand-in.example"
PUBLISHABLE_KEY = "pk_test_" + base64.b64encode(f"{CLERK_HOST}$".encode()).decode().rstrip("=")

# As much of Clerk's browser script as the console calls.
CLERK_SCRIPT = """
const key = document.currentScript.dataset.clerkPublishableKey;
const listeners = new Set();
const session = { id: "sess_1", status: "active", getToken: async () => window.sessionToken };
const change = (to) => {
  Object.assign(Clerk, { session: to, isSignedIn: Boolean(to) });
  for (const listener of listeners) listener({ session: to });
};
window.Clerk = {
  async load({ ui }) {
    if (key !== KEY || ui.ClerkUI !== "the stand-in's UI") throw new Error("loaded wrongly");
  },
  addListener: (listener) => listeners.add(listener) && (() => listeners.delete(listener)),
  mountSignIn(element) {
    const button = element.appendChild(document.createElement("button"));
    Object.assign(button, { textContent: "Continue with Clerk", onclick: () => change(session) });
  },
  unmountSignIn: (element) => element.replaceChildren(),
  signOut: async () => change(null),
};
""".replace("KEY", json.dumps(PUBLISHABLE_KEY))
SCRIPTS = {
    "/npm/@clerk/ui@1/dist/ui.browser.js": 'window.__internal_ClerkUICtor = "the stand-in\'s UI"',
    "/npm/@clerk/clerk-js@6/dist/clerk.browser.js": CLERK_SCRIPT,
}


@pytest.fixture
def clerk_server(tmp_path):
    with Clerk() as clerk, new_database(tmp_path) as environ:
        environ |= clerk.environ | {"FOLIOT_CLERK_PUBLISHABLE_KEY": PUBLISHABLE_KEY}
        with Server(tmp_path, environ, "--workers", 1) as server:
            yield clerk, server


def serve_script(route):
    body = SCRIPTS[route.request.url.removeprefix(f"https://{CLERK_HOST}")]
    headers = {"Access-Control-Allow-Origin": "*"}
    route.fulfill(body=body, content_type="text/javascript", headers=headers)


def test_people_sign_in_with_clerk_until_the_server_stops(new_console, clerk_server):
    clerk, server = clerk_server
    owner = clerk.sign_up("ops", [address("owner@example.com")])
    viewer = clerk.sign_up("Viewer", [address("viewer@example.com")])
    team = server.post("/workspaces", {"name": "Team", "ownerEmail": "owner@example.com"}).json
    console = new_console(server)
    console.page.route(f"https://{CLERK_HOST}/**", serve_script)

    def hold(token):
        console.page.evaluate("token => { window.sessionToken = token }", token)

    console.open()
    hold(clerk.token(owner))
    console.button("Continue with Clerk").click()
    expect(console.main).to_contain_text("No apps yet")
    server.post(f"/workspaces/{team['id']}/apps", {"name": "Billing"}).expect(201)
    console.link("Settings").click()
    console.link("Billing").click()
    console.button("Reveal").click()
    console.dialog.get_by_label("Reason").fill("first deployment")
    console.confirm()
    console.dialog.get_by_role("button", name="Done").click()
    # Named like the operator token, and still not to be mistaken for it.
    expect(console.region("Credential history")).to_contain_text(f"useropsuser:{owner['id']}")

    console.go(f"workspaces/{team['id']}")
    stray = {"email": "stray@example.com", "role": "viewer"}
    server.post(f"/workspaces/{team['id']}/invitations", stray).expect(201)
    console.refresh()
    console.button("Withdraw").click()
    console.confirm()
    expect(console.main).to_contain_text("No open invitations")
    console.button("Invite someone").click()
    console.dialog.get_by_label("Email").fill("viewer@example.com")
    console.confirm()
    expect(console.region("Invitations")).to_contain_text("viewer@example.com")
    console.button("Remove").click()
    console.confirm()
    expect(console.dialog.get_by_role("alert")).to_contain_text("owner")

    hold(clerk.token(owner, exp=1))
    console.go("settings")
    expect(console.main.get_by_role("alert")).to_contain_text("Your session has ended")
    hold(clerk.token(viewer))
    console.button("Continue with Clerk").click()
    expect(console.region("Workspaces")).to_contain_text("Your role: Viewer")
    expect(console.main.get_by_role("button")).to_have_count(0)
    console.link("Billing").click()
    expect(console.main).to_contain_text("Handler URL")
    expect(console.main.get_by_role("button")).to_have_count(0)

    server.kill()
    console.refresh()
    expect(console.page.get_by_role("alert")).to_contain_text("Cannot reach the Foliot server")
    expect(console.main).to_contain_text("Billing")


def test_a_token_is_checked_kept_in_the_tab_and_dropped_once_rotated(signed_out, shop):
    console = signed_out
    console.open(f"workflows?app={shop.id}")
    for typed, answer in (("not-a-real-token", "does not know"), ("“quoted”", "ASCII")):
        console.page.get_by_label("Token").fill(typed)
        console.button("Sign in").click()
        expect(console.main.get_by_role("alert")).to_contain_text(answer)
    console.page.get_by_label("Token").fill(f" {shop.app.key} ")
    console.button("Sign in").click()
    expect(console.link("flow")).to_be_visible()
    console.page.reload()
    expect(console.link("flow")).to_be_visible()
    assert shop.app.key not in console.page.url + str(console.context.storage_state())

    shop.app.post("/api-key/rotate", {"reason": "test"}).expect(200)
    console.refresh()
    expect(console.main.get_by_role("alert")).to_contain_text("Your token is no longer valid")
    assert console.page.evaluate("sessionStorage.length") == 0


def test_an_apps_settings_and_secrets(console, server):
    def fill_and_confirm(button, **values):
        console.button(button).click()
        for label, value in values.items():
            console.dialog.get_by_label(label).fill(value)
        console.confirm()

    def shown_secret():
        secret = console.dialog.locator("pre").inner_text()
        console.dialog.get_by_role("button", name="Done").click()
        return secret

    fill_and_confirm("Register an app", Name="billing")
    app = server.app("billing").using(shown_secret())
    console.link("billing").click()
    fill_and_confirm("Edit", Handler="https://billing.example/tasks")
    fill_and_confirm("Add a secret", Name="DESK_TOKEN", Value="a value to keep")
    fill_and_confirm("Rotate secret", Reason="routine")
    fill_and_confirm("Reveal", Reason="to deploy it")
    assert shown_secret() == app.signing_secret()
    assert app.get("").json["handlerBaseUrl"] == "https://billing.example/tasks"
    fill_and_confirm("Delete")
    fill_and_confirm("Rotate key", Reason="it leaked")
    app.using(shown_secret()).get("").expect(200)
    app.get("").expect(401)
    history = console.region("Credential history").locator("tbody tr")
    expect(history).to_have_count(6)
    expect(history.first).to_contain_text("operator tokenopsit leaked")
    expect(console.page.locator("body")).not_to_contain_text("whsec_")

    console.go("apps/absent")
    expect(console.main.get_by_role("alert")).to_contain_text("There is no such app")
