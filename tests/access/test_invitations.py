import pytest

from tests.access.clerk import address, send_event

DAY = 86400


def test_a_new_workspace_needs_an_owner_until_the_first_one_signs_in(foliot, team):
    person = team.outsider("Newcomer")
    assert person.me() | {"id": ""} == {
        "id": "",
        "name": "Newcomer",
        "email": person.email,
        "workspaces": [],
    }
    made = foliot.post("/workspaces", {"name": " Lab ", "ownerEmail": person.email}).expect(201)
    empty = {"id": made["id"], "name": "Lab", "memberCount": 0, "ownerCount": 0, "appCount": 0}
    assert made == empty
    assert foliot.items("/workspaces?needsOwner=true") == [empty]

    assert person.me()["workspaces"] == [{"id": made["id"], "name": "Lab", "role": "owner"}]
    assert foliot.items("/workspaces?needsOwner=true") == []
    team.add("viewer"), team.new_app()
    counts = {
        w["id"]: (w["memberCount"], w["ownerCount"], w["appCount"])
        for w in foliot.items("/workspaces?limit=1")
    }
    assert (counts["default"], counts[team.id]) == ((0, 0, 0), (2, 1, 1))


def test_any_first_request_of_a_session_joins_by_any_verified_address_in_any_case(team):
    app = team.new_app()
    person = team.outsider(addresses=[address("home@example.com"), address("wörk@Example.com")])
    team.invite(" WÖRK@example.COM\n", "operator")
    assert person.app(app.id).get("").status == 200
    assert person.roles() == {team.id: "operator"}
    assert team.invitations() == []


@pytest.mark.parametrize("status", [None, "unverified", "failed", "expired", "transferable"])
def test_an_address_that_is_not_verified_matches_nothing(team, status):
    person = team.outsider(addresses=[address(f"{team.id}@example.com", status)])
    team.invite(person.email)
    assert (person.roles(), person.me()["email"]) == ({}, None)


def test_a_look_alike_letter_is_not_another_case(team):
    team.invite("desk@example.com")
    assert team.outsider(addresses=[address("des\N{KELVIN SIGN}@example.com")]).roles() == {}


def test_only_what_clerk_reports_now_counts(foliot, team):
    person = team.outsider()
    person.me()
    claimed = person.user | {"updated_at": 1_800_000_000_000}
    assert send_event(foliot, "user.updated", claimed).status == 204
    person.user["email_addresses"] = []
    team.invite(person.email)
    person.token = team.clerk.token(person.user, email=person.email, email_verified=True)
    assert person.roles() == {}


def test_an_invitation_is_used_once_and_changes_no_role(team):
    person = team.add("viewer")
    team.invite(person.email, "owner")
    assert person.roles() == {team.id: "viewer"}
    assert team.invitations() == []
    team.remove(person).expect(204)
    assert person.sign_in_again().roles() == {}
    team.invite(person.email, "operator")
    assert person.roles() == {team.id: "operator"}


def test_one_sent_before_a_removal_does_not_undo_it(team):
    person = team.add("viewer")
    team.invite(person.email)
    team.remove(person).expect(204)
    assert person.sign_in_again().roles() == {}


def test_inviting_again_replaces_and_withdrawing_ends(team):
    person = team.outsider()
    team.invite(person.email, "owner")
    second = team.invite(person.email.upper(), "viewer")
    assert team.invitations() == [second]
    assert second["invitedBy"] == team.owner.actor
    path = f"{team.path}/invitations/{second['id']}"
    assert [team.owner.delete(path).status for _ in range(2)] == [204, 404]
    assert person.roles() == {}


def test_an_invitation_lasts_fourteen_days(foliot, team):
    prompt, late = team.outsider(), team.outsider()
    team.invite(prompt.email), team.invite(late.email)
    foliot.advance(14 * DAY - 1)
    assert prompt.roles() == {team.id: "viewer"}
    foliot.advance(1)
    assert (late.roles(), team.invitations()) == ({}, [])


@pytest.mark.parametrize("fate", ["demoted", "removed", "deleted"])
def test_an_invitation_is_void_for_good_once_its_inviter_is_no_owner(foliot, team, fate):
    inviter, guest = team.add("owner"), team.outsider()
    team.invite(guest.email, "owner", by=inviter)
    kept = team.invite("other@example.com")
    if fate == "demoted":
        team.set_role(inviter, "operator").expect(200)
        team.set_role(inviter, "owner").expect(200)
    elif fate == "removed":
        team.remove(inviter).expect(204)
    else:
        send_event(foliot, "user.deleted", {"id": inviter.user["id"]}).expect(204)
    assert (guest.roles(), team.invitations()) == ({}, [kept])


def test_the_built_in_workspace_takes_no_members(foliot):
    body = {"email": "a@example.com", "role": "owner"}
    refusal = foliot.post("/workspaces/default/invitations", body).expect(409)
    assert refusal["error"] == "default_workspace"
    assert foliot.items("/workspaces/default/invitations") == []


@pytest.mark.parametrize(
    ("field", "value"), [("email", "nobody"), ("email", "a\x00@b.example"), ("role", "admin")]
)
def test_bad_input_is_named(team, field, value):
    body = {"email": "a@example.com", "role": "viewer", field: value}
    assert list(team.owner.post(f"{team.path}/invitations", body).expect(400)["fields"]) == [field]
