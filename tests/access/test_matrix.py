"""Every route against every caller."""

import uuid

import pytest

from tests.access.expectations import EVERYONE, PEOPLE, ROUTES, SIGNED_IN, body_for
from tests.access.oidc import Browser
from tests.access.scene import Scene, routes_of, variables_of
from tests.access.scopes import SCOPES, scopes_for
from tests.access.teams import Team
from tests.support.databases import READONLY_TOKEN
from tests.support.forms import short_form_on

OWNED_IDS = {"runId", "taskId", "jobId", "deliveryId", "userId", "invitationId", "keyId"}
SHARED_NAMES = {"workflowId", "scheduleId", "step", "name"}
SCOPED_KEYS = {*SCOPES, *(f"foreign {scope}" for scope in SCOPES)}
# Each of these must be answered as the caller that it stands for.
COOKIES = {f"{who}'s cookie": who for who in PEOPLE} | {"ended cookie": "bad token"}
CALLERS = EVERYONE | SCOPED_KEYS | {*COOKIES}


@pytest.fixture(scope="module")
def ours(foliot, shared_clerk):
    return Team(foliot, shared_clerk)


@pytest.fixture(scope="module")
def theirs(foliot, shared_clerk):
    return Scene(Team(foliot, shared_clerk))


@pytest.fixture(scope="module")
def browsers(foliot, shared_issuer, ours, theirs):
    def member(subject, team, role):
        team.invite(f"{subject}@example.com", role)
        browser = Browser(foliot, shared_issuer)
        assert browser.sign_in(subject) is None
        return browser

    leaver = member("leaver", ours, "owner")
    ended = leaver.copy()
    leaver.sign_out().expect(204)
    return {
        "viewer's cookie": member("viewer", ours, "viewer"),
        "operator role's cookie": member("operator", ours, "operator"),
        "owner's cookie": member("owner", ours, "owner"),
        "outsider's cookie": member("outsider", theirs.team, "owner"),
        "ended cookie": ended,
    }


@pytest.fixture(scope="module")
def ask(foliot, ours, theirs, browsers):
    tokens = {
        "nobody": None,
        "bad token": "fol_" + "x" * 43,
        "operator token": foliot.token,
        "read-only token": READONLY_TOKEN,
        "foreign key": theirs.key,
        "viewer": ours.add("viewer").token,
        "operator role": ours.add("operator").token,
        "owner": ours.owner.token,
        "outsider": theirs.team.owner.token,
    }
    tokens |= {f"foreign {scope}": theirs.scoped_key(scope)["apiKey"] for scope in SCOPES}

    def ask(who, route, scene, body, **instead):
        if who in COOKIES:
            client = browsers[who]
        elif who in SCOPES:
            client = foliot.using(scene.scoped_key(who)["apiKey"])
        else:
            client = foliot.using(scene.key if who == "own key" else tokens[who])
        return client.request(route.split()[0], scene.address(route, **instead), body)

    return ask


def allowed_at(route):
    """The callers of expectations.py, with the scoped keys and the cookies."""
    allowed = ROUTES[route][0]
    scopes = scopes_for(route, allowed)
    foreign = {f"foreign {scope}" for scope in scopes if "{appId}" not in route}
    return allowed | scopes | foreign | {name for name, who in COOKIES.items() if who in allowed}


def whole(answer):
    return answer.status, list(answer.headers), answer.body


def test_every_route_has_an_expectation(foliot):
    assert routes_of(foliot.flask) == set(ROUTES)
    variables = {variable for route in ROUTES for variable in variables_of(route)}
    assert variables == {"appId", "workspaceId"} | OWNED_IDS | SHARED_NAMES


@short_form_on("sqlite")
@pytest.mark.parametrize("route", ROUTES)
def test_who_may_call(ask, browsers, ours, route):
    allowed, success = allowed_at(route), ROUTES[route][2]
    scene = Scene(ours)
    body = body_for(route, scene)
    if "nobody" not in allowed:
        elsewhere = {"Origin": "https://elsewhere.example"}
        forged = browsers["owner's cookie"].request(
            route.split()[0], scene.address(route), body, elsewhere
        )
        assert forged.expect(403)["error"] == "cross_origin"

    for who in sorted(CALLERS - allowed):
        like = COOKIES.get(who, who)
        is_hidden = like == "outsider" and bool(allowed & PEOPLE)
        status = 401 if like in EVERYONE - SIGNED_IN else 404 if is_hidden else 403
        answer = ask(who, route, scene, body)
        assert answer.status == status, (who, answer.body)
        # Only a member may learn from a refusal that the app or workspace exists.
        if like not in PEOPLE - {"outsider"} or not allowed & PEOPLE:
            absent = ask(who, route, scene, body, appId="absent", workspaceId="absent")
            assert whole(absent) == whole(answer), who
            assert whole(ask(who, route, scene, b"{not JSON")) == whole(answer), who

    for who in sorted(allowed):
        answer = ask(who, route, scene, body)
        assert answer.status == success, (who, answer.body)
        if not route.startswith("GET"):
            scene = Scene(ours)
            body = body_for(route, scene)


@pytest.mark.parametrize("route", [route for route in ROUTES if OWNED_IDS & {*variables_of(route)}])
def test_an_id_from_elsewhere_is_as_unknown_as_one_made_up(ask, foliot, ours, theirs, route):
    [variable] = OWNED_IDS & {*variables_of(route)}
    scene, other = Scene(ours), Scene(ours if "{appId}" in route else theirs.team)
    body, foreign_id = body_for(route, other), other.value(variable)
    for who in sorted(allowed_at(route)):
        answer = ask(who, route, scene, body, **{variable: foreign_id})
        assert answer.status == 404, (who, answer.body)
        for made_up in (str(uuid.uuid4()), "%00"):
            assert whole(ask(who, route, scene, body, **{variable: made_up})) == whole(answer)
    assert ask("operator token", route, other, body).status == ROUTES[route][2]


def test_a_cursor_fits_only_the_list_that_gave_it(foliot, ours):
    scene, other = Scene(ours), Scene(ours)
    other.client.start(), other.client.start()
    cursor = other.client.get("/runs?limit=1").expect(200)["nextCursor"]
    assert len(other.client.get(f"/runs?cursor={cursor}").expect(200)["items"]) == 1
    paths = foliot.get("/openapi.json").expect(200)["paths"]
    lists = [
        f"GET {path}"
        for path, item in paths.items()
        if any(p["name"] == "cursor" for p in item.get("get", {}).get("parameters", ()))
    ]
    assert len(lists) > 10
    for route in lists:
        client = foliot if "operator token" in ROUTES[route][0] else ours.owner
        refusal = client.get(f"{scene.address(route)}?cursor={cursor}").expect(400)
        assert list(refusal["fields"]) == ["cursor"], route


def test_a_key_lists_only_its_own_app_and_runs(foliot, ours, theirs):
    scene = Scene(ours)
    assert theirs.run_id != scene.run_id
    assert [app["id"] for app in foliot.using(scene.key).items("/apps")] == [scene.app_id]
    assert [run["id"] for run in foliot.using(scene.key).items("/runs")] == [scene.run_id]
