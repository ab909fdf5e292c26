"""A session that is a cookie: who it is, when it ends, and which pages can use it."""

from contextlib import closing
from http.cookies import SimpleCookie
from urllib.parse import urlencode

import pytest

from foliot.store.models.people import BrowserSession
from tests.access.clerk import ABSENT, address, send_event
from tests.access.oidc import Browser, query_of
from tests.support.local import Local

HOUR = 3600


@pytest.fixture
def browser(foliot, shared_issuer, team):
    """Of an owner of the team, whose subject is the team's id."""
    team.invite(f"{team.id}@example.com", "owner")
    browser = Browser(foliot, shared_issuer)
    assert browser.sign_in(team.id) is None
    browser.id = browser.get("/me").expect(200)["id"]
    return browser


def test_a_change_of_role_and_a_removal_apply_to_the_next_request(team, browser):
    app = browser.app(team.new_app().id)
    assert app.get("/keys").status == 200
    team.set_role(browser, "viewer").expect(200)
    assert (app.get("/keys").status, app.get("/runs").status) == (403, 200)
    team.remove(browser).expect(204)
    assert app.get("/runs").status == 404
    team.invite(f"{team.id}@example.com", "operator")
    assert browser.roles() == {team.id: "operator"}


def test_signing_out_ends_that_session_for_whoever_has_its_cookie(team, browser):
    thief, laptop = browser.copy(), browser.copy(cookies={})
    laptop.sign_in(team.id)
    assert browser.get("/console/oidc/sign-out").status == 405
    browser.sign_out().expect(204)
    assert browser.cookies == {}
    assert (thief.get("/me").status, laptop.get("/me").status) == (401, 200)
    assert thief.sign_out().status == browser.sign_out().status == 204


def test_signing_in_again_replaces_the_session(team, browser):
    earlier = browser.copy()
    browser.sign_in(team.id)
    assert (earlier.get("/me").status, browser.get("/me").status) == (401, 200)


def test_a_session_lasts_twelve_hours_and_only_its_hash_is_stored(foliot, team, browser):
    def rows():
        return foliot.store.read(lambda tx: tx.select(BrowserSession.select().tuples()))

    assert browser.cookies["foliot_session"] not in repr(rows())
    foliot.advance(12 * HOUR - 1)
    assert browser.get("/me").status == 200
    foliot.advance(1)
    assert browser.get("/me").status == 401
    browser.sign_in(team.id)
    assert len(rows()) == 1


def test_a_request_from_another_origin_is_refused(team, browser):
    invitation = {"email": "intruder@example.com", "role": "owner"}
    for headers in (
        {"Origin": "https://elsewhere.example"},
        {"Origin": "http://localhost:9000"},
        {"Origin": "https://localhost"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
        {"Sec-Fetch-Site": "cross-site"},
    ):
        assert browser.request("GET", "/me", None, headers).status == 403, headers
        assert browser.post(f"{team.path}/invitations", invitation, headers).status == 403, headers
        assert browser.post("/console/oidc/sign-out", None, headers).status == 403, headers
    assert browser.post(f"{team.path}/invitations", invitation, {"Origin": ABSENT}).status == 403
    assert team.invitations() == []
    browser.post(f"{team.path}/invitations", invitation, {"Sec-Fetch-Site": "same-origin"}).expect(
        201
    )


def test_a_bearer_token_is_judged_alone_and_a_cookie_is_none(foliot, browser):
    assert browser.using("wrong").get("/me").status == 401
    assert browser.using(foliot.token).get("/workspaces").status == 200
    assert foliot.using(browser.cookies["foliot_session"]).get("/me").status == 401
    # A proxy's own password prompt makes browsers send this.
    assert browser.request("GET", "/me", None, {"Authorization": "Basic YTpi"}).status == 200


def test_a_trigger_on_the_same_origin_learns_nothing_of_the_cookie(team, browser):
    app = team.new_app()
    trigger = {"type": "webhook", "path": "/in", "auth": {"mode": "none"}}
    steps = {"work": {"dispatch": "pull"}}
    for more in (
        {"params_map": {"stolen": "headers.cookie"}},
        {"dedup": {"id_from": "headers.cookie"}},
    ):
        app.put(
            "/workflows/flow", {"id": "flow", "steps": steps, "trigger": trigger | more}
        ).expect(400)
    app.register(steps, trigger=trigger)
    browser.post(f"/hooks/{app.id}/in", {}).expect(202)
    [listed] = app.items("/deliveries")
    seen = repr([app.get(f"/deliveries/{listed['id']}").json, app.run(listed["runId"])])
    assert browser.origin in seen and browser.cookies["foliot_session"] not in seen


def test_two_providers_people_with_one_subject_and_address_are_two(foliot, team, browser):
    app, email = team.new_app(), f"{team.id}@example.com"
    twin = team.outsider("Twin", clerk_id=team.id, addresses=[address(email)])
    assert twin.roles() == {} and twin.app(app.id).get("").status == 404
    team.invite(email, "owner")
    twin.id = twin.me()["id"]
    issuers = {m["userId"]: m["issuer"] for m in foliot.items(f"{team.path}/members")}
    assert (issuers[twin.id], issuers[browser.id]) == ("clerk", browser.issuer.url)

    for person in (twin, browser):
        person.app(app.id).signing_secret()
    assert [(entry["actor"], entry["actorName"]) for entry in app.items("/audit")] == [
        (f"user:{browser.issuer.url}#{team.id}", f"Person {team.id}"),
        (f"user:{team.id}", "Twin"),
    ]
    sent = team.invite("colleague@example.com", by=browser)
    send_event(foliot, "user.deleted", {"id": team.id}).expect(204)
    assert twin.get("/me").status == 401
    assert browser.sign_in(team.id) is None
    assert (browser.roles(), team.invitations()) == ({team.id: "owner"}, [sent])
    team.remove(browser).expect(204)
    assert team.invitations() == []


def test_roles_follow_the_subject_and_not_the_address(team, browser):
    successor = browser.copy(cookies={})
    assert successor.sign_in("successor", email=f"{team.id}@example.com") is None
    assert browser.sign_in(team.id, email="renamed@example.com") is None
    assert (browser.roles(), successor.roles()) == ({team.id: "owner"}, {})


@pytest.mark.parametrize(
    ("settings", "asked_at", "home", "name"),
    [
        ({}, "http://Foliot.example", "https://foliot.example", "__Host-"),
        ({}, "http://127.0.0.1:8080", "http://127.0.0.1:8080", ""),
        (
            {"PUBLIC": "https://A.example:443/"},
            "http://forged.example",
            "https://a.example",
            "__Host-",
        ),
        (
            {"PUBLIC": "https://a.example/in"},
            "http://localhost/in",
            "https://a.example/in",
            "__Secure-",
        ),
        (
            {"PUBLIC": "https://a.example", "CONSOLE": "http://b.example"},
            "http://localhost",
            "http://b.example",
            "",
        ),
    ],
)
def test_the_cookie_and_the_addresses_fit_where_the_console_is(
    sqlite, shared_issuer, settings, asked_at, home, name
):
    environ = sqlite | shared_issuer.environ | {f"FOLIOT_{k}_URL": v for k, v in settings.items()}
    with closing(Local(environ)) as local:
        client = local.flask.test_client(use_cookies=False)
        began = client.get("/console/oidc/sign-in", asked_at)
        assert query_of(began.location)["redirect_uri"] == f"{home}/console/oidc/callback"
        answer = urlencode(shared_issuer.authorize(began.location, "someone"))
        attempt = {"Cookie": began.headers["Set-Cookie"].partition(";")[0]}
        ended = client.get(f"/console/oidc/callback?{answer}", asked_at, headers=attempt)
    assert (ended.location, ended.headers["Cache-Control"]) == (f"{home}/console/", "no-store")
    cookie = SimpleCookie(ended.headers["Set-Cookie"])[f"{name}foliot_session"]
    assert (cookie["httponly"], cookie["samesite"], cookie["domain"]) == (True, "Strict", "")
    assert bool(cookie["secure"]) == home.startswith("https:")
    assert cookie["path"] == ("/in/" if home.endswith("/in") else "/")


def test_a_server_without_oidc_ignores_the_cookie(sqlite, browser):
    with closing(Local(sqlite)) as local:
        assert browser.copy(foliot=local).get("/me").status == 401
        assert "Location" not in local.get("/console/oidc/sign-in").headers
