from urllib.parse import urlencode

from tests.access.teams import Team


def test_only_members_and_the_apps_own_keys_are_named(foliot, shared_clerk, team):
    app, viewer, left = team.new_app(), team.add("viewer"), team.add("viewer", "Has Left")
    elsewhere = Team(foliot, shared_clerk)
    theirs = elsewhere.new_app()
    keys = [a.post("/keys", {"name": "ci", "scope": "read"}).json["id"] for a in (app, theirs)]
    team.remove(left).expect(204)

    named = [team.owner.actor, f"app:{app.id}/{keys[0]}"]
    unnamed = [left.actor, elsewhere.owner.actor, "ops", "user:\0", "user:"]
    unnamed += [f"app:{app_id}/{keys[1]}" for app_id in (app.id, theirs.id)]
    items = viewer.app(app.id).items("/actors?" + urlencode({"actor": named + unnamed}, True))
    assert [(item["name"], item["isCurrent"]) for item in items] == [
        ("First Owner", True),
        ("ci", True),
        *[(None, False)] * len(unnamed),
    ]
