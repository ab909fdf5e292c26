"""Signing in, from a new server to signing out, against a certified provider."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.process import Process, foliot
from tests.support.server import Server

PROVIDER = Path(__file__).with_name("provider")
CLIENT_SECRET = "a secret: 100% + more"


@pytest.fixture
def provider(tmp_path):
    if not shutil.which("node"):
        pytest.skip("the test against a real OpenID provider needs node on PATH")
    if not (PROVIDER / "node_modules").exists():
        pytest.skip("the real OpenID provider is not installed: run `make oidc-provider`")
    command, env = ["node", PROVIDER / "provider.js"], {"CLIENT_SECRET": CLIENT_SECRET}
    with Process(command, tmp_path, env=env, stdin=subprocess.PIPE) as provider:
        provider.url = provider.wait_for_log(r"issuer (\S+)")[1]
        yield provider


@pytest.fixture
def new_server(tmp_path, provider):
    settings = {
        "FOLIOT_OIDC_ISSUER": provider.url,
        "FOLIOT_OIDC_CLIENT_ID": "foliot",
        "FOLIOT_OIDC_CLIENT_SECRET": CLIENT_SECRET,
        "FOLIOT_LOG_LEVEL": "debug",
    }
    with Server(tmp_path, settings, "--workers", 2) as server:
        with provider._popen.stdin as given:
            given.write(f"{server.url}/console/oidc/callback\n")
        provider.wait_for_log("ready")
        yield server


def test_a_team_signs_in_and_out(new_console, new_server, provider, tmp_path):
    def at_the_provider(address=""):
        console = new_console(new_server)
        console.context.route(f"{provider.url}/**", lambda route: route.continue_())
        console.open(address)
        console.button("Sign in with 127.0.0.2").click()
        return console

    def log_in(console, login):
        console.page.get_by_label("Login").fill(login)
        console.page.get_by_role("button", name="Continue").click()

    command = foliot("workspaces", "create", "Our team", "--owner", "owner@example.com")
    made = subprocess.check_output(command, cwd=tmp_path, env={"FOLIOT_URL": new_server.url})
    team = made.decode().strip()

    owner = at_the_provider(f"workspaces/{team}")
    log_in(owner, "owner")
    expect(owner.page.locator(".account")).to_contain_text("The owner")
    assert owner.page.url == f"{new_server.url}/console/workspaces/{team}"
    [cookie] = owner.context.cookies(new_server.url)
    assert owner.page.evaluate("document.cookie + sessionStorage.length") == "0"
    for login in ("unverified", "colleague"):
        owner.button("Invite someone").click()
        owner.dialog.get_by_label("Email").fill(f"{login}@example.com")
        owner.confirm()
        expect(owner.region("Invitations")).to_contain_text(login)

    other = at_the_provider()
    other.page.get_by_role("button", name="Cancel").click()
    expect(other.main.get_by_role("alert")).to_contain_text("cancelled")
    other.button("Sign in with 127.0.0.2").click()
    log_in(other, "unverified")
    expect(other.main.get_by_role("alert")).to_contain_text("has not verified your email")
    other.context.clear_cookies()
    other.button("Sign in with 127.0.0.2").click()
    log_in(other, "colleague")
    expect(other.page.locator(".account")).to_contain_text("The colleague")

    # A page of another site posts a form, in the owner's browser.
    stranger, address = owner.context.new_page(), f"{new_server.url}/console/oidc/sign-out"
    form = f'<form method="post" action="{address}"><button>Win</button></form>'
    stranger.route("**/prize", lambda route: route.fulfill(body=form, content_type="text/html"))
    stranger.goto(f"{provider.url}/prize")
    stranger.get_by_role("button").click()
    expect(stranger.locator("body")).to_contain_text("cross_origin")

    owner.page.reload()
    expect(owner.region("Members")).to_contain_text("colleague@example.com")
    expect(owner.region("Invitations")).to_contain_text("unverified@example.com")
    owner.page.get_by_role("button", name="Sign out").click()
    expect(owner.button("Sign in with 127.0.0.2")).to_be_visible()
    kept = {"Cookie": f"{cookie['name']}={cookie['value']}"}
    assert new_server.using(None).request("GET", "/me", None, kept).status == 401

    other.context.clear_cookies(domain="127.0.0.1")
    other.go("settings")
    expect(other.main.get_by_role("alert")).to_contain_text("Your session has ended")

    new_server.process.wait_for_log("#colleague signed in")
    secrets = " ".join(re.findall("secrets (.*)", provider.log)).split()
    assert len(secrets) == 12
    assert [
        s for s in (*secrets, cookie["value"], CLIENT_SECRET) if s in new_server.process.log
    ] == []
