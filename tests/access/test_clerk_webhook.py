import base64
import json
import subprocess
import sys
from pathlib import Path

import pytest

from tests.access.clerk import address, send_event, signed_headers
from tests.access.teams import Team
from tests.support.payloads import DATA

PATH = "/webhooks/clerk"
EXAMPLES = DATA / "clerk"
LATER = 1_800_000_000_000


def deliver(foliot, body):
    return foliot.deliver(PATH, body, signed_headers(body))


def profile(person):
    [member] = person.items(f"/workspaces/{next(iter(person.roles()))}/members")
    return member["name"], member["email"]


def test_every_delivery_that_cannot_be_verified_gets_the_same_answer(foliot, team):
    body = json.dumps({"type": "user.deleted", "data": {"id": team.owner.user["id"]}}).encode()
    good, large = signed_headers(body), body + b" " * 2**20
    other_secret = "whsec_" + base64.b64encode(b"x" * 24).decode()
    deliveries = [
        (body, {}),
        (body, {"Authorization": f"Bearer {foliot.token}"}),
        (body + b" ", good),
        (b"\xff", good),
        (large, signed_headers(large)),
        (body, signed_headers(body, other_secret)),
        (body, signed_headers(body, age=400)),
        (body, signed_headers(body, age=-400)),
        *[(body, good | {"svix-signature": text}) for text in ("", "v1", "v1,a,b", "v1,é")],
        *[(body, good | {"svix-timestamp": text}) for text in ("soon", "nan", "inf", "1e99")],
        (body, good | {"svix-id": "another"}),
    ]
    answers = [foliot.deliver(PATH, *delivery) for delivery in deliveries]
    assert len({(a.status, str(a.headers), a.body) for a in answers}) == 1
    assert answers[0].status == 400
    assert team.owner.roles() == {team.id: "owner"}


def test_a_bearer_token_is_ignored(foliot):
    assert foliot.using("nonsense").post(PATH, b"{}", signed_headers(b"{}")).status == 204


def test_the_newest_update_stands(foliot, team):
    def update(name, at):
        changed = {"first_name": name, "email_addresses": [address(f"{name}@example.com")]}
        send_event(foliot, "user.updated", team.owner.user | changed | {"updated_at": at}).expect(
            204
        )

    update("newer", LATER + 1)
    update("older", LATER)
    assert profile(team.owner.sign_in_again()) == ("newer", "newer@example.com")


@pytest.mark.parametrize(
    ("changed", "is_taken"),
    [
        ({"unsafe_metadata": {"\ud83d": ["\ud83d", "HUGE"]}}, True),
        ({"email_addresses": [address("new@example.com"), address("\ud83d@example.com")]}, True),
        ({"last_name": "\ud83d"}, False),
        ({"email_addresses": [address("\ud83d@example.com")]}, False),
        ({"updated_at": "HUGE"}, False),
    ],
)
def test_a_value_that_cannot_be_stored_matters_only_where_it_would_be(
    foliot, team, changed, is_taken
):
    before = profile(team.owner)
    new = {"first_name": "New", "email_addresses": [address("new@example.com")]}
    user = team.owner.user | new | {"updated_at": LATER} | changed
    body = json.dumps({"type": "user.updated", "data": user}).replace('"HUGE"', "1e999")
    deliver(foliot, body.encode()).expect(204)
    assert profile(team.owner) == (("New", "new@example.com") if is_taken else before)


def test_a_deletion_is_read_whatever_else_it_holds(foliot, team):
    send_event(foliot, "user.deleted", {"id": team.owner.user["id"], "x": "\ud83d"}).expect(204)
    assert team.owner.get("/me").status == 401


def test_no_event_adds_a_person_or_changes_a_role(foliot, team):
    viewer, invited = team.add("viewer"), team.outsider("As Signed Up")
    team.invite(invited.email, "owner")
    before, claims = team.roles(), {"role": "owner", "public_metadata": {"role": "owner"}}
    for user in (viewer.user, invited.user):
        for kind in ("user.created", "user.updated", "organizationMembership.created", "new.kind"):
            data = user | claims | {"first_name": "From An Event", "updated_at": LATER}
            send_event(foliot, kind, data).expect(204)
    assert team.roles() == before
    assert invited.me()["name"] == "As Signed Up"


def test_a_deleted_person_is_gone_even_with_a_valid_token(foliot, team):
    second = Team(foliot, team.clerk)
    second.invite(team.owner.email)
    team.owner.me()
    for _ in range(2):
        send_event(foliot, "user.deleted", {"id": team.owner.user["id"]}).expect(204)
    send_event(foliot, "user.updated", team.owner.user | {"updated_at": LATER}).expect(204)
    second.invite(team.owner.email)
    assert team.owner.get("/me").status == team.owner.sign_in_again().get("/me").status == 401
    assert (team.roles(), list(second.roles())) == ({}, [second.owner.id])
    assert team.id in [w["id"] for w in foliot.items("/workspaces?needsOwner=true")]
    assert team.add("owner").roles() == {team.id: "owner"}


def test_a_deletion_may_come_before_the_first_request(foliot, team):
    person = team.outsider()
    team.invite(person.email)
    send_event(foliot, "user.deleted", {"id": person.user["id"]}).expect(204)
    assert person.get("/me").status == 401


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b'{"type":"user.deleted","data":{"deleted":true}}', 500),
        (b'{"type":"user.deleted","data":{"id":7}}', 500),
        (b'{"type":"user.deleted","data":[]}', 500),
        (b'{"type":"user.deleted","data":{"id":"us', 500),
        (b'{"type":"user.updated","data":{"id":"user_1","email_addresses":[3]}}', 204),
        (b'{"type":"user.updated","data":{"id":"user_1","updated_at":1e30}}', 204),
        (b'{"type":"user.updated"}', 204),
        (b'{"type":["x"]}', 204),
        (b"\xff", 204),
    ],
)
def test_only_an_unreadable_deletion_asks_to_be_sent_again(foliot, body, status):
    assert deliver(foliot, body).status == status


@pytest.mark.skipif(not EXAMPLES.is_dir(), reason=f"Clerk's public payloads are not in {EXAMPLES}")
def test_clerks_own_examples(foliot, team):
    examples = {file.stem: file.read_bytes() for file in EXAMPLES.glob("*.json")}
    deletion = examples.pop("user.deleted")
    person = team.add("viewer", clerk_id=json.loads(deletion)["data"]["id"])
    for body in examples.values():
        assert deliver(foliot, body).status == 204
    me = person.me()
    assert (me["name"], me["email"]) == ("John Doe Updated", person.email)
    assert person.roles() == {team.id: "viewer"}
    assert deliver(foliot, deletion).status == 204
    assert person.get("/me").status == 401


def test_without_its_secret_the_route_does_not_exist(local):
    assert deliver(local, b"{}").status == local.post(PATH, b"{}").status == 404


def test_svix_is_not_loaded_by_a_server_without_the_webhook(tmp_path):
    code = (
        "import sys; from tests.support.local import Local;"
        "Local({'FOLIOT_INSTANCE_DIR': sys.argv[1]}).deliver('/webhooks/clerk', {});"
        "assert 'svix' not in sys.modules"
    )
    subprocess.run(
        [sys.executable, "-c", code, tmp_path], cwd=Path(__file__).parents[2], check=True
    )
