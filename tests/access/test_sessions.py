import threading
import time

import jwt
import pytest

from tests.access.clerk import ABSENT, KEYS_PATH, SECRET_KEY
from tests.access.teams import Person, Team


def status_with(foliot, token):
    return foliot.using(token).get("/me/apps").status


def answering(status, body=b"", **headers):
    return lambda request: (status, body, {k.replace("_", "-"): v for k, v in headers.items()})


def test_which_tokens_are_sessions(fresh, clerk):
    user, now = clerk.sign_up(), int(time.time())
    accepted = [
        {},
        {"sts": ABSENT, "v": ABSENT, "org_role": "org:admin"},
        {"iat": now + 3, "nbf": now + 3},
        {"aud": "added by the instance"},
    ]
    refused = [
        {"sts": "pending"},
        {"sts": None},
        {"sid": ABSENT},
        {"sid": ""},
        {"exp": ABSENT},
        {"exp": now - 10},
        {"nbf": now + 600},
        {"sub": ABSENT},
        {"sub": "user_1/../jwks"},
        {"sub": "a\x00b"},
        {"azp": ABSENT},
        {"azp": "https://elsewhere.example"},
        {"azp": ["https://console.example"]},
        {"iss": ABSENT},
        {"iss": f"{clerk.url}/another"},
        {"iss": clerk.url[:-1]},
        {"key": "second"},
        {"kid": "ins_2"},
    ]
    for changes in accepted + refused:
        status = status_with(fresh, clerk.token(user, **changes))
        assert status == (200 if changes in accepted else 401), changes
    assert set(clerk.asked) == {KEYS_PATH, f"/v1/users/{user['id']}"}


def test_what_is_not_signed_with_rs256_never_reaches_clerk(fresh, clerk):
    claims = jwt.decode(clerk.token(clerk.sign_up()), options={"verify_signature": False})
    unsigned = jwt.encode(claims, None, "none", {"kid": "ins_1"})
    symmetric = jwt.encode(claims, "k" * 32, "HS256", {"kid": "ins_1"})
    for token in (unsigned, symmetric, "a.b.c", "W10.W10.W10", "é.é.é", "fol_unknown"):
        assert status_with(fresh, token) == 401
    assert clerk.asked == []


def test_without_clerk_a_session_token_is_just_a_bad_token(local, clerk):
    assert status_with(local, clerk.token(clerk.sign_up())) == 401


@pytest.mark.parametrize("kid", ["ins_1", "ins_2"])
def test_a_new_key_is_found_at_once_under_an_old_kid_or_a_new_one(fresh, clerk, kid):
    user = clerk.sign_up()
    old = clerk.token(user)
    assert status_with(fresh, old) == 200
    clerk.keys = {kid: "second"}
    assert status_with(fresh, clerk.token(user, key="second", kid=kid)) == 200
    assert status_with(fresh, old) == 401


def test_tokens_that_no_key_fits_cause_few_fetches(fresh, clerk):
    user = clerk.sign_up()
    for number in range(20):
        assert status_with(fresh, clerk.token(user, kid=f"ins_{number}", key="second")) == 401
    assert clerk.asked.count(KEYS_PATH) == 2
    fresh.advance(2)
    status_with(fresh, clerk.token(user, key="second"))
    assert clerk.asked.count(KEYS_PATH) == 3


def test_a_withdrawn_key_stops_working_within_five_minutes(fresh, clerk):
    token = clerk.token(clerk.sign_up())
    assert status_with(fresh, token) == 200
    clerk.keys = {"ins_2": "second"}
    fresh.advance(299)
    assert status_with(fresh, token) == 200
    fresh.advance(1)
    assert status_with(fresh, token) == 401


@pytest.mark.parametrize(
    "trouble",
    [
        answering(500),
        answering(404),
        answering(401),
        answering(200, b"<html>"),
        answering(200, {"keys": []}),
        answering(200, [1]),
        answering(302, Location="/moved"),
    ],
)
def test_an_outage_locks_no_member_out_and_only_delays_invitations(fresh, clerk, trouble, caplog):
    team = Team(fresh, clerk)
    newcomer = team.outsider()
    team.invite(newcomer.email)
    clerk.trouble = trouble
    fresh.advance(3600)
    clerk.asked.clear()
    team.owner.sign_in_again()
    for _ in range(5):
        assert team.owner.roles() == {team.id: "owner"}
        assert newcomer.roles() == {}
    assert len(clerk.asked) == 3
    assert team.owner.me()["name"] == "First Owner"
    assert SECRET_KEY not in caplog.text

    clerk.trouble = None
    fresh.advance(30)
    assert newcomer.get(f"{team.path}/members").status == 403


def test_a_clerk_that_hangs_is_given_up_on(fresh, clerk):
    team, released = Team(fresh, clerk), threading.Event()
    fresh.services.callers.ways["clerk"].provider.patience_seconds = 0.05
    clerk.trouble = lambda request: (released.wait(30), (500, b"", {}))[1]
    assert team.owner.sign_in_again().roles() == {team.id: "owner"}
    released.set()


def test_with_no_keys_yet_an_outage_is_not_blamed_on_the_token(fresh, clerk):
    token = clerk.token(clerk.sign_up())
    clerk.trouble = answering(503)
    assert [status_with(fresh, token) for _ in range(3)] == [503] * 3
    assert len(clerk.asked) == 1
    assert fresh.get("/apps").status == 200
    clerk.trouble = None
    fresh.advance(2)
    assert status_with(fresh, token) == 200


def test_a_rate_limit_is_waited_out_by_everyone(fresh, clerk):
    team = Team(fresh, clerk)
    first, second = team.outsider(), team.outsider()
    team.invite(second.email)
    clerk.trouble = answering(429, Retry_After="20")
    first.me()
    clerk.trouble = None
    fresh.advance(19)
    assert (second.roles(), clerk.lookups(second.user)) == ({}, 0)
    fresh.advance(5)
    assert second.roles() == {team.id: "viewer"}


def test_clerk_is_asked_once_a_session_and_seldom_for_me(fresh, clerk):
    person = Person(fresh, clerk, clerk.sign_up())
    for _ in range(10):
        person.me()
    assert clerk.lookups(person.user) == 1
    fresh.advance(60)
    person.get("/me/apps").expect(200)
    assert clerk.lookups(person.user) == 1
    person.me()
    person.sign_in_again().get("/me/apps").expect(200)
    assert clerk.lookups(person.user) == 3
