import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict

import pytest

from foliot.access import members
from foliot.access.callers import Caller
from foliot.access.permissions import lapsed
from foliot.errors import Forbidden, NotFound
from tests.access.clerk import send_event
from tests.access.teams import Team
from tests.support.client import Client
from tests.support.server import Server


def caller_of(foliot, person):
    caller = foliot.services.callers.identify(f"Bearer {person.token}")
    return Caller(**json.loads(json.dumps(asdict(caller))))


def test_members_are_listed_in_pages(foliot, team):
    foliot.advance(1)
    viewer = team.add("viewer", "a\x00b")
    assert team.owner.items(f"{team.path}/members?limit=1") == [
        {
            "userId": team.owner.id,
            "actor": team.owner.actor,
            "issuer": "clerk",
            "name": "First Owner",
            "email": team.owner.email,
            "role": "owner",
        },
        {
            "userId": viewer.id,
            "actor": viewer.actor,
            "issuer": "clerk",
            "name": "a\x00b",
            "email": viewer.email,
            "role": "viewer",
        },
    ]


def test_a_change_applies_to_the_very_next_request(team):
    person = team.add("viewer")
    app = team.new_app().using(person.token)
    workflow = {"id": "flow", "steps": {"a": {"dispatch": "pull"}}}
    assert app.put("/workflows/flow", workflow).status == 403
    assert team.set_role(person, "operator").expect(200)["role"] == "operator"
    assert app.put("/workflows/flow", workflow).status == 201
    team.remove(person).expect(204)
    assert app.get("").status == 404
    assert person.roles() == {}


def test_changing_a_role_adds_nobody(foliot, team):
    stranger = Team(foliot, team.clerk).owner
    for by in (team.owner, foliot):
        assert team.set_role(stranger, "owner", by).expect(404)["error"] == "member_not_found"
        assert team.remove(stranger, by).status == 404
    assert team.roles() == {team.owner.id: "owner"}


def test_the_only_owner_stays_whoever_asks(foliot, team):
    other = team.add("operator")
    team.invite("next@example.com", "owner")
    for by in (team.owner, foliot):
        assert team.set_role(team.owner, "operator", by).expect(409)["error"] == "last_owner"
        assert team.remove(team.owner, by).status == 409
        assert team.set_role(team.owner, "owner", by).status == 200
    assert len(team.invitations()) == 1
    team.set_role(other, "owner").expect(200)
    team.remove(team.owner).expect(204)
    assert team.roles() == {other.id: "owner"}


def test_an_owner_who_lost_the_role_after_being_let_in_changes_nothing(foliot, team):
    former, target = team.add("owner"), team.add("viewer")
    by = caller_of(foliot, former)
    changes = [
        lambda tx: members.change_role(tx, by, team.id, target.id, "owner"),
        lambda tx: members.remove(tx, by, team.id, target.id),
        lambda tx: members.invite(tx, by, team.id, "a@example.com", "owner"),
    ]
    for lose, refusal in (
        (lambda: team.set_role(former, "operator"), Forbidden),
        (lambda: team.remove(former), NotFound),
    ):
        lose()
        for change in changes:
            with pytest.raises(refusal):
                foliot.store.write(change)
    assert team.roles() == {team.owner.id: "owner", target.id: "viewer"}


def test_what_a_bulk_job_learns_about_the_person_who_started_it(foliot, team):
    person, app = team.add("operator"), team.new_app()
    elsewhere = Team(foliot, team.clerk).new_app()
    caller = caller_of(foliot, person)

    def reason(app_id=app.id):
        return foliot.store.write(lambda tx: lapsed(tx, foliot.services.callers, caller, app_id))

    assert reason() is None
    assert "no longer a member" in reason(elsewhere.id)
    team.set_role(person, "viewer").expect(200)
    assert "demoted" in reason()
    team.remove(person).expect(204)
    assert "no longer a member" in reason()
    send_event(foliot, "user.deleted", {"id": person.user["id"]}).expect(204)
    assert "deleted" in reason()


@pytest.fixture(scope="module")
def nodes(make_database, shared_clerk, tmp_path_factory):
    folder = tmp_path_factory.mktemp("nodes")
    with make_database() as database, ExitStack() as stack:
        environ = database | shared_clerk.environ
        yield [stack.enter_context(Server(folder, environ, "--no-dispatch")) for _ in range(2)]


def test_two_nodes_never_leave_a_workspace_without_an_owner(nodes, shared_clerk):
    with ThreadPoolExecutor(2) as pool:
        for attempt in range(18):
            team = Team(nodes[0], shared_clerk)
            owners = [team.owner, team.add("owner")]
            askers = [Client(n._send, o.token) for n, o in zip(nodes, owners, strict=True)]
            askers[1].get("/me").expect(200)
            change, targets, by, outcome = [
                (team.remove, owners[::-1], askers, [204, 404]),
                (team.remove, owners, nodes, [204, 409]),
                (
                    lambda p, by, t=team: t.set_role(p, "viewer", by),
                    owners[::-1],
                    askers,
                    [200, 403],
                ),
            ][attempt % 3]
            assert sorted(answer.status for answer in pool.map(change, targets, by)) == outcome
            assert list(team.roles().values()).count("owner") == 1


def test_first_requests_that_come_together_all_find_the_person_a_member(nodes, shared_clerk):
    team = Team(nodes[0], shared_clerk)
    newcomer = team.outsider()
    team.invite(newcomer.email, "owner")
    with ThreadPoolExecutor(8) as pool:
        answers = pool.map(lambda n: n.using(newcomer.token).get(f"{team.path}/members"), nodes * 4)
    assert [len(answer.expect(200)["items"]) for answer in answers] == [2] * 8
    assert shared_clerk.lookups(newcomer.user) == len(nodes)
