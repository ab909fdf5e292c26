"""The three roles, under each way of signing in."""

from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from tests.access.clerk import Clerk, address
from tests.access.oidc import Issuer
from tests.console.shop import PULL, TRIGGER
from tests.console.test_access import CLERK_HOST, PUBLISHABLE_KEY, serve_script
from tests.support.databases import OPERATOR_TOKEN, new_database
from tests.support.server import Server


@pytest.fixture(scope="module")
def teams(tmp_path_factory):
    folder = tmp_path_factory.mktemp("roles")
    with Clerk() as clerk, Issuer() as issuer, new_database(folder) as environ:
        environ |= (
            clerk.environ | issuer.environ | {"FOLIOT_CLERK_PUBLISHABLE_KEY": PUBLISHABLE_KEY}
        )
        with Server(folder, environ, "--workers", 1) as server:
            server.clerk, server.issuer = clerk, issuer
            yield server


def with_clerk(console, server, login):
    user = server.clerk.sign_up(f"Person {login}", [address(f"{login}@example.com")])
    console.page.evaluate("token => { window.sessionToken = token }", server.clerk.token(user))
    console.button("Continue with Clerk").click()


def with_oidc(console, server, login):
    def agree_at_once(route):
        to_the_provider = route.fetch(max_redirects=0).headers["location"]
        answer = urlencode(server.issuer.authorize(to_the_provider, login))
        back = f"{server.url}/console/oidc/callback?{answer}"
        route.fulfill(status=302, headers={"Location": back})

    console.page.route("**/oidc/sign-in*", agree_at_once)
    console.button("Sign in with 127.0.0.1").click()


@pytest.mark.parametrize("sign_in", [with_clerk, with_oidc])
def test_a_role_decides_the_buttons_from_the_next_request_on(new_console, teams, sign_in):
    def join(login):
        console = new_console(teams)
        console.page.route(f"https://{CLERK_HOST}/**", serve_script)
        console.open()
        sign_in(console, teams, login)
        expect(console.page.locator(".account")).to_contain_text(login)
        return console

    def become(role):
        teams.put(f"{member_path}/role", {"role": role}).expect(200)
        member.refresh()

    def buttons(*names):
        expect(member.main.locator("button:not(.quiet)")).to_have_text(list(names))

    first, second = (f"{name}-{sign_in.__name__}" for name in ("first", "second"))
    team = teams.post("/workspaces", {"name": first, "ownerEmail": f"{first}@example.com"}).json
    workspace = f"/workspaces/{team['id']}"
    invitation = {"email": f"{second}@example.com", "role": "operator"}
    teams.post(f"{workspace}/invitations", invitation).expect(201)
    owner, member = join(first), join(second)
    member_path = f"{workspace}/members/{teams.items(f'{workspace}/members')[1]['userId']}"

    member.link("Settings").click()
    member.button("Register an app").click()
    member.fill(Name="Billing")
    member.confirm()
    member.dialog.get_by_role("button", name="Done").click()
    member.link("Billing").click()
    buttons("Add a secret")
    become("owner")
    buttons("Edit", "Rotate key", "Reveal", "Rotate secret", "Make a key", "Add a secret")
    expect(member.region("Credentials")).to_contain_text(f"It was shown to Person {second}")
    become("viewer")
    buttons()

    app = teams.app(member.page.url.rpartition("/")[2])
    teams.deliver(app.register({"a": PULL}, trigger=TRIGGER)["triggerPath"], {"card": 4242})
    member.go(f"apps/{app.id}/deliveries/{app.items('/deliveries')[0]['id']}")
    expect(member.main).to_contain_text('"card": 4242')
    buttons()
    become("operator")
    buttons("Replay")

    owner.go(workspace[1:])
    owner.button("Invite someone").click()
    owner.fill(Email=f"{second}@EXAMPLE.com")
    owner.confirm()
    expect(owner.alert).to_contain_text("is already a member, as operator")
    owner.close_dialog()
    owner.button("Remove").last.click()
    expect(owner.dialog).to_contain_text("Billing: rotate the API key")
    owner.confirm()
    expect(owner.toast).to_have_text("They were removed.")
    member.refresh()
    expect(member.main.get_by_role("alert")).to_contain_text("lost access")
    expect(member.main).not_to_contain_text('"card"')


@pytest.mark.long
def test_a_token_works_while_clerk_hangs_and_tells_apps_of_one_name_apart(new_console, teams):
    for name in ("North", "South"):
        team = teams.post("/workspaces", {"name": name, "ownerEmail": "owner@example.com"}).json
        teams.post(f"/workspaces/{team['id']}/apps", {"name": "Twin"}).expect(201)
    console, hanging = new_console(teams), []
    console.page.route(f"https://{CLERK_HOST}/**", lambda route: hanging.append(route))
    console.page.goto(f"{teams.url}/console/runs", wait_until="commit")
    console.page.get_by_label("Token").fill(OPERATOR_TOKEN)
    console.button("Sign in").click()
    for name in ("North", "South"):
        expect(console.page.get_by_label("App")).to_contain_text(f"Twin ({name})")
    [script] = hanging
    script.abort()


@pytest.mark.long
def test_a_token_and_a_retry_are_offered_while_clerks_keys_are_down(new_console, tmp_path):
    with Clerk() as clerk, new_database(tmp_path) as environ:
        clerk.trouble = lambda request: (500, {}, {})
        environ |= clerk.environ | {"FOLIOT_CLERK_PUBLISHABLE_KEY": PUBLISHABLE_KEY}
        with Server(tmp_path, environ, "--workers", 1) as server:
            server.clerk, console = clerk, new_console(server)
            console.page.route(f"https://{CLERK_HOST}/**", serve_script)
            console.open()
            with_clerk(console, server, "someone")
            expect(console.button("Try again")).to_be_visible()
            console.page.get_by_label("Token").fill(OPERATOR_TOKEN)
            console.button("Sign in").click()
            expect(console.main).to_contain_text("No apps yet")
