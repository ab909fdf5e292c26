from functools import partial

import pytest

from tests.conformance.apps import eventually, task_body

OTHER_SECRET = "whsec_" + "A" * 32
HOSTS = {
    "python": ("python", "/"),
    "typescript, http": ("typescript", "/"),
    "typescript, fetch": ("typescript", "/fetch"),
    "typescript, Express": ("typescript", "/express"),
    "typescript, after express.raw": ("typescript", "/raw"),
}


@pytest.fixture(params=HOSTS)
def host(request, shared_app):
    sdk, path = HOSTS[request.param]
    app = shared_app(sdk, "push")
    return app, partial(app.push, path=path)


def test_a_signed_push_is_done_whichever_signature_fits(host):
    app, push = host
    body = task_body("echo", params={"name": "Zoë 😀" * 20_000})
    headers = app.signed(body, age=290)
    wrong = app.signed(body, secret=OTHER_SECRET)["webhook-signature"]
    headers["webhook-signature"] = f"{wrong} {headers['webhook-signature']}"
    assert push(body, headers).expect(200)["output"]["params"] == {"name": "Zoë 😀" * 20_000}


def test_no_other_push_reaches_the_step(host):
    app, push = host
    body = task_body("echo", "forged")
    good = app.signed(body)
    for headers in (
        {},
        app.signed(body, secret=OTHER_SECRET),
        app.signed(body + b" "),
        app.signed(body, age=310),
        app.signed(body, age=-310),
        good | {"webhook-id": "msg_2"},
        good | {"webhook-timestamp": "soon"},
        good | {"webhook-signature": good["webhook-signature"].replace("v1,", "v2,")},
        *(good | {"webhook-signature": junk} for junk in ("v1", "v1,", "v1,a", "v1,é", ",,")),
    ):
        assert push(body, headers).expect(401)["error"]["message"], headers
    assert app.notes("forged") == []


def test_what_is_no_task_is_refused(host):
    app, push = host
    for body in (b"", b"null", b"[]", b"{}", b"{"):
        assert "not a task" in push(body).expect(400)["error"]["message"]
    refused = push(None, {}, method="GET")
    assert (refused.status, refused.headers["Allow"]) == (405, "POST")
    too_long = app.signed(b"") | {"Content-Length": str(5 * 2**20)}
    if push.keywords["path"] != "/raw":  # Express would wait for the body.
        assert "4194304" in push(b"", too_long).expect(413)["error"]["message"]


def test_a_body_of_unknown_length_has_the_same_limit(shared_app):
    app, body = shared_app("typescript", "push"), task_body("echo", params={"a": "x" * 2**22})
    app.push(iter([body]), app.signed(body)).expect(413)


def test_a_body_that_express_has_parsed_is_explained(shared_app):
    refused = shared_app("typescript", "push").push(task_body("echo"), path="/parsed")
    assert "before any body parser" in refused.expect(500)["error"]["message"]


def test_the_old_secret_works_until_its_rollover_ends(own_app):
    app = own_app("push")
    app.launch(FOLIOT_SIGNING_SECRET=f' "{app.secret}"\r\n')  # As an env file may leave it.
    app.api.post("/signing-secret/rotate", {"reason": "test"}).expect(200)
    assert app.do("echo")["status"] == "completed"

    app.api.post("/signing-secret/rotate", {"reason": "test", "rolloverSeconds": 0}).expect(200)
    error = app.do("echo")["error"]
    assert error["status"] == 401 and "signing secret is this app's" in error["message"]


@pytest.mark.parametrize("secret", ["", "whsec_not base64!"])
def test_without_a_usable_secret_nothing_is_trusted(own_app, secret):
    app = own_app("push").launch(FOLIOT_SIGNING_SECRET=secret)
    message = app.push(task_body("echo")).expect(500)["error"]["message"]
    assert "FOLIOT_SIGNING_SECRET" in message and "base64!" not in message
    eventually(lambda: message in app.process.log)
