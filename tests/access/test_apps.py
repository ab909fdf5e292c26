import re

import pytest

from tests.access.teams import Team
from tests.support.databases import READONLY_TOKEN

PULLED = {"a": {"dispatch": "pull"}}


def test_a_workspaces_app_has_a_generated_id_and_a_name_of_its_own(foliot, team):
    app = team.new_app("Café Orders")
    assert re.fullmatch("app-[a-z0-9]{16}", app.id)
    assert app.using(app.key).get("").expect(200) == {
        "id": app.id,
        "apiKeyBy": team.owner.actor,
        "rolloverEndsAt": None,
        "name": "Café Orders",
        "workspaceId": team.id,
        "handlerBaseUrl": None,
        "description": None,
    }
    for same in ("CAFÉ ORDERS", " café orders ", "Cafe\N{COMBINING ACUTE ACCENT} Orders"):
        assert team.owner.post(f"{team.path}/apps", {"name": same}).status == 409
    assert Team(foliot, team.clerk).new_app("Café Orders").id != app.id

    team.new_app("billing")
    assert (team.owner.get("/apps/billing").status, foliot.get("/apps/billing").status) == (
        404,
        404,
    )
    assert foliot.new_app("billing").get("").expect(200)["workspaceId"] == "default"
    assert foliot.post("/apps", {"name": app.id}).status == 400


@pytest.mark.parametrize("name", ["", "  ", "a\nb", "a\x00", "x" * 201, 5, None])
def test_a_display_name_is_one_short_line(team, name):
    assert "name" in team.owner.post(f"{team.path}/apps", {"name": name}).expect(400)["fields"]


def test_a_person_lists_the_apps_and_runs_of_their_workspaces_and_no_others(foliot, team):
    second, third = Team(foliot, team.clerk), Team(foliot, team.clerk)
    second.invite(team.owner.email)
    team.owner.me()
    apps, runs = [], []
    for app in (team.new_app("a"), team.new_app("b"), second.new_app(), third.new_app()):
        app.register(PULLED)
        apps.append(app.id), runs.append(app.start())
    assert sorted(a["id"] for a in team.owner.items("/me/apps?limit=2")) == sorted(apps[:3])
    assert [run["id"] for run in team.owner.items("/runs?limit=2")] == runs[2::-1]
    nobody = team.outsider()
    assert (nobody.items("/me/apps"), nobody.items("/runs")) == ([], [])


def test_credentials_in_a_handler_url_are_for_those_who_may_change_it(foliot, team):
    app, url = team.new_app(), "https://hook:p@ss@handler.example/tasks?code=hidden"
    foliot.app(app.id).patch("", {"handlerBaseUrl": url}).expect(200)
    for token in (foliot.token, app.key, team.owner.token):
        assert app.using(token).get("").expect(200)["handlerBaseUrl"] == url
    assert team.owner.items("/me/apps")[0]["handlerBaseUrl"] == url

    readers = [(team.add(role), "/me/apps") for role in ("viewer", "operator")]
    for reader, listing in [*readers, (foliot.using(READONLY_TOKEN), "/apps")]:
        seen = reader.app(app.id).get("").expect(200)
        assert seen["handlerBaseUrl"] == "https://***@handler.example/tasks?***"
        assert seen["apiKeyBy"] is None
        assert any(each.items() <= seen.items() for each in reader.items(listing))


@pytest.mark.parametrize(
    "url",
    [
        "http://handler.example/",
        "https://user:password@handler.example/",
        "https://localhost./",
        "https://%6cocalhost/",
        "https://db.internal/",
        "https://10.0.0.1/",
        "https://0x7f000001/",
        "https://[::ffff:127.0.0.1]/",
    ],
)
def test_only_an_operator_token_registers_a_handler_that_is_not_public(foliot, team, url):
    """Nothing in this process pushes, so no URL here is connected to."""
    app, body = team.new_app(), {"handlerBaseUrl": url}
    for refused in (
        team.owner.post(f"{team.path}/apps", {"name": "other", **body}),
        app.patch("", body),
        app.using(app.key).patch("", body),
    ):
        assert list(refused.expect(400)["fields"]) == ["handlerBaseUrl"]
    assert foliot.post(f"{team.path}/apps", {"name": "other", **body}).status == 201
