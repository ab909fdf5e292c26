"""The trip to the provider and back, and whom it lets in."""

import itertools
import logging
import time
from contextlib import ExitStack, closing

import jwt
import pytest

from tests.access.clerk import ABSENT, private_key
from tests.access.oidc import CLIENT_ID, DISCOVERY, Browser, Issuer, query_of
from tests.support.local import Local

_numbers = itertools.count()
SILENT = {"email_verified": ABSENT}


@pytest.fixture(autouse=True)
def no_secret_is_logged(caplog, issuer, shared_issuer):
    caplog.set_level(logging.DEBUG)
    yield
    logged = "\n".join(map(logging.Formatter().format, caplog.get_records("call")))
    assert [s for s in issuer.secrets + shared_issuer.secrets if s in logged] == []


@pytest.fixture
def issuer():
    with Issuer() as issuer:
        yield issuer


@pytest.fixture
def start(sqlite, issuer):
    """Starts a server with OIDC alone and these settings, and gives a browser for it."""
    with ExitStack() as stack:

        def start(**settings):
            more = {f"FOLIOT_OIDC_{name.upper()}": value for name, value in settings.items()}
            local = stack.enter_context(closing(Local(sqlite | issuer.environ | more)))
            [way] = local.services.callers.ways.values()
            way.provider.clock = lambda: local.now / 1000
            return Browser(local, issuer)

        yield start


@pytest.fixture
def browser(foliot, shared_issuer):
    return Browser(foliot, shared_issuer)


@pytest.fixture
def invited(team):
    """The subject of someone whom the team has invited."""
    subject = f"person{next(_numbers)}"
    team.invite(f"{subject}@example.com")
    return subject


def test_the_first_owner_gets_in_and_returns_to_their_page(start, issuer):
    browser = start()
    body = {"name": "Team", "ownerEmail": "First@Example.com"}
    team = browser.foliot.post("/workspaces", body).expect(201)["id"]
    url = browser.begin(returnTo="runs?status=failed&key=a%2Fb")
    assert query_of(url).items() >= {
        ("tenant", "one"),
        ("redirect_uri", "http://localhost/console/oidc/callback"),
        ("code_challenge_method", "S256"),
    }
    assert browser.come_back(issuer.authorize(url, "first")) is None
    assert browser.location == "http://localhost/console/runs?status=failed&key=a%2Fb"
    assert list(browser.cookies) == ["foliot_session"]
    me = browser.get("/me").expect(200)
    assert (me["name"], me["email"]) == ("Person first", "first@example.com")
    assert browser.roles() == {team: "owner"}
    assert "/userinfo" not in issuer.asked


@pytest.mark.parametrize(
    ("changes", "logged"),
    [
        ({"nonce": "another"}, "nonce"),
        ({"nonce": ABSENT}, "nonce"),
        ({"iss": "https://elsewhere.example"}, "Invalid issuer"),
        ({"iss": "accounts.google.com"}, "Invalid issuer"),
        ({"iss": "http"}, "Invalid issuer"),
        ({"iss": ABSENT}, "iss"),
        ({"aud": "another client"}, "Audience"),
        ({"aud": [CLIENT_ID, "another client"]}, "audience"),
        ({"aud": ABSENT}, "aud"),
        ({"azp": "another client"}, "another client"),
        ({"exp": 1}, "expired"),
        ({"exp": ABSENT}, "exp"),
        ({"iat": 2**33}, "not yet valid"),
        ({"sub": ""}, "subject"),
        ({"sub": "a\nb"}, "subject"),
        ({"sub": 7}, "Subject"),
        (
            {"sign": lambda claims: jwt.encode(claims, private_key("second"), "RS256")},
            "public keys",
        ),
        ({"sign": lambda claims: jwt.encode(claims, "k" * 32, "HS256")}, "public keys"),
        ({"sign": lambda claims: jwt.encode(claims, None, "none")}, "public keys"),
        ({"sign": lambda claims: "not a token"}, "not valid"),
        (SILENT | {"userinfo": {"sub": "other", "email_verified": True}}, "another subject"),
    ],
)
def test_a_wrong_id_token_is_refused(team, browser, invited, changes, logged, caplog):
    assert browser.sign_in(invited, **changes) == "refused"
    assert logged in caplog.text
    assert browser.get("/me").status == 401
    assert len(team.invitations()) == 1


def test_tokens_as_providers_really_make_them(team, browser, invited):
    for changes in (
        {"aud": [CLIENT_ID], "azp": CLIENT_ID},
        {"iat": int(time.time()) + 30},
        {"email_verified": "true"},
        {"name": ABSENT, "preferred_username": "\x00\ud800" + "x" * 300},
    ):
        assert browser.sign_in(invited, **changes) is None, changes
    assert browser.roles() == {team.id: "viewer"}


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"state": "another"}, "stale"),
        ({"state": "é"}, "stale"),
        ({"state": ABSENT}, "stale"),
        ({"iss": "https://elsewhere.example"}, "refused"),
        ({"iss": ABSENT}, "refused"),
        ({"code": ABSENT}, "refused"),
        ({"error": "access_denied"}, "denied"),
    ],
)
def test_a_wrong_answer_is_refused_before_its_code_is_used(browser, changes, cause):
    answer = browser.issuer.authorize(browser.begin(), "someone")
    browser.issuer.asked.clear()
    assert browser.come_back(answer | changes) == cause
    assert (browser.issuer.asked, browser.get("/me").status) == ([], 401)
    assert browser.come_back(answer) is None  # A link from a stranger spoils no sign-in.


def test_an_answer_works_only_in_the_browser_that_began(browser):
    other = browser.copy()
    answer = browser.issuer.authorize(browser.begin(), "someone")
    assert other.come_back(answer) == "stale"
    own_state = query_of(other.begin())["state"]
    assert other.come_back(answer) == "stale"
    assert other.come_back(answer | {"state": own_state}) == "refused"  # By PKCE.
    other.cookies = {name: value[::-1] for name, value in browser.cookies.items()}
    assert other.come_back(answer) == "stale"
    assert other.get("/me").status == 401


def test_a_replayed_code_is_refused_even_with_the_cookie_and_after_signing_out(browser):
    answer = browser.issuer.authorize(browser.begin(), "someone")
    thief = browser.copy()
    assert browser.come_back(answer) is None
    assert browser.come_back(answer) == thief.come_back(answer) == "stale"
    browser.sign_out().expect(204)
    assert thief.come_back(answer) == "stale"
    assert thief.get("/me").status == 401


def test_a_sign_in_has_ten_minutes(foliot, browser):
    answer = browser.issuer.authorize(browser.begin(), "someone")
    foliot.advance(600)
    assert browser.come_back(answer) == "stale"


def test_a_return_address_elsewhere_is_refused(browser):
    for elsewhere in (
        "https://elsewhere.example/",
        "//elsewhere.example",
        "/%5Celsewhere.example",
        "%5C%5Celsewhere.example",
        "javascript:alert(1)",
        "../hooks/shop/in",
        "runs/%252E%252e/.%252E/apps",
        ".%09./apps",
        "runs%0D%0ASet-Cookie:a=b",
        "oidc/sign-in",
        "x" * 1001,
    ):
        refusal = browser.get(f"/console/oidc/sign-in?returnTo={elsewhere}").expect(400)
        assert (list(refusal["fields"]), browser.cookies) == (["returnTo"], {}), elsewhere


def test_only_an_address_that_counts_takes_an_invitation(start):
    browser = start(trusted_domains="@Example.com, kiosk.example")
    ours, theirs = {"email": "a@example.com"}, {"email": "a@other.example"}
    cases = [
        (True, theirs),
        (True, ours | SILENT),
        (True, {"email": "A@EXAMPLE.COM", "email_verified": None}),
        (True, theirs | SILENT | {"userinfo": theirs | {"email_verified": True}}),
        (True, {"email": ABSENT} | SILENT | {"userinfo": theirs | {"email_verified": True}}),
        (False, ours | {"email_verified": False}),
        (False, ours | {"email_verified": "false"}),
        (False, ours | {"email_verified": 1}),
        (False, ours | SILENT | {"userinfo": {"email_verified": False}}),
        (False, theirs | SILENT),
        (False, theirs | SILENT | {"userinfo": {"email_verified": True}}),
        (False, {"email": ABSENT, "userinfo": theirs}),
        (False, {"email": ABSENT, "preferred_username": "a@example.com"}),
        (False, {"email": "a@sub.example.com"} | SILENT),
        (False, {"email": "a@other.example@example.com"} | SILENT),
        (False, {"email": "a@\N{KELVIN SIGN}iosk.example"} | SILENT),
        (False, {"email": ["a@example.com"]}),
    ]
    for number, (counts, claims) in enumerate(cases):
        team = browser.foliot.post("/workspaces", {"name": "T", "ownerEmail": ours["email"]}).json
        invitation = {"email": theirs["email"], "role": "owner"}
        browser.foliot.post(f"/workspaces/{team['id']}/invitations", invitation).expect(201)
        failure = browser.copy().sign_in(f"person{number}", **claims)
        members = browser.foliot.items(f"/workspaces/{team['id']}/members")
        assert (failure, len(members)) == ((None, 1) if counts else ("unverified", 0)), claims


def test_with_no_trusted_domain_silence_is_not_enough(team, browser, invited, caplog):
    assert browser.sign_in(invited, **SILENT) == "unverified"
    assert "FOLIOT_OIDC_TRUSTED_DOMAINS" in caplog.text


def test_a_member_whose_address_is_no_longer_verified_joins_nothing_more(team, browser, invited):
    browser.sign_in(invited)
    team.foliot.post("/workspaces", {"name": "More", "ownerEmail": f"{invited}@example.com"})
    assert browser.sign_in(invited, email_verified=False) is None
    assert browser.roles() == {team.id: "viewer"}


@pytest.mark.parametrize(
    ("path", "status", "body", "cause", "logged"),
    [
        ("/token", 500, b"", "unreachable", "answered 500"),
        ("/token", 200, b"<html>", "unreachable", "/token"),
        ("/token", 200, b" " * 2**21, "unreachable", "bytes"),
        ("/token", 200, [], "refused", "no ID token"),
        ("/keys", 200, {"keys": []}, "unreachable", "no key"),
        ("/userinfo", 503, b"", "unreachable", "answered 503"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_provider_in_trouble_signs_nobody_in(
    start, issuer, path, status, body, cause, logged, caplog
):
    browser = start(trusted_domains="example.com")
    issuer.troubles[path] = status, body
    assert browser.sign_in("someone", **SILENT) == cause
    assert logged in caplog.text
    issuer.troubles.clear()
    browser.foliot.advance(2)
    assert browser.sign_in("someone", **SILENT) is None


@pytest.mark.parametrize(
    ("document", "logged"),
    [
        ({"issuer": "https://elsewhere.example"}, "calls itself 'https://elsewhere.example'"),
        ({"authorization_endpoint": "javascript:alert(1)"}, "authorization_endpoint"),
        ({"authorization_endpoint": "http://id.example/authorize"}, "authorization_endpoint"),
        ({"jwks_uri": ABSENT}, "jwks_uri"),
    ],
)
def test_a_wrong_discovery_document_is_named_and_seldom_fetched(
    start, issuer, document, logged, caplog
):
    browser, issuer.document = start(), document
    assert {browser.begin() for _ in range(5)} == {
        "http://localhost/console/?signInFailed=unreachable"
    }
    assert logged in caplog.text and issuer.asked == [DISCOVERY]
    issuer.document = {}
    browser.foliot.advance(2)
    assert browser.sign_in("someone") is None


def test_a_provider_with_other_habits(start, issuer):
    issuer.document = {
        "issuer": f"{issuer.url}/o/foliot/",
        "token_endpoint_auth_methods_supported": ["client_secret_post"],
        "authorization_response_iss_parameter_supported": ABSENT,
        "userinfo_endpoint": ABSENT,
    }
    browser = start(issuer=issuer.document["issuer"], trusted_domains="example.com")
    for issuer.key in ("first", "second"):
        answer = issuer.authorize(browser.begin(), "a|b#c", iss=issuer.document["issuer"], **SILENT)
        assert browser.come_back(answer | {"iss": ABSENT}) is None
    assert issuer.asked.count(f"/o/foliot{DISCOVERY}") == 1


def test_a_wrong_client_secret_is_named_and_not_shown(start, caplog):
    assert start(client_secret="hunter2").sign_in("someone") == "refused"
    assert "FOLIOT_OIDC_CLIENT_SECRET" in caplog.text and "hunter2" not in caplog.text


def test_a_new_issuer_has_new_people_though_subject_and_address_are_the_same(start, issuer):
    old = start()
    body = {"name": "Team", "ownerEmail": "one@example.com"}
    team = old.foliot.post("/workspaces", body).expect(201)["id"]
    old.sign_in("one")
    issuer.document = {"issuer": (other := f"{issuer.url}/other")}
    new = start(issuer=other)
    assert old.copy(foliot=new.foliot).get("/me").status == 401
    assert new.come_back(issuer.authorize(new.begin(), "one", iss=other) | {"iss": other}) is None
    assert (old.roles(), new.roles()) == ({team: "owner"}, {})
