"""What becomes of a connection: keep-alive, pipelining, and closing after a refusal."""

import time

import pytest

from tests.support.raw import PATIENCE, head, request

FLAGS = ["--max-concurrent", 2, "--body-timeout-ms", 10_000]

HEALTH = head("/health", method="GET")
UPLOAD = 64 * 1024 * 1024


def seconds_until_dropped(wire):
    """Keeps sending, as a sender who has not noticed the reply would."""
    began = time.monotonic()
    with pytest.raises(ConnectionError):
        while time.monotonic() - began < PATIENCE:
            wire.send(b"x" * 1024)
            time.sleep(0.01)
    return time.monotonic() - began


def assert_never_handled(server, path):
    """The log is in order, so the line of a later request shows that none came for `path`."""
    server.ask(request(f"/after{path}"))
    server.wait_for_log(f"'/after{path}'")
    assert f"'{path}'" not in server.log


def test_a_connection_serves_one_request_after_another(served):
    wire = served.connect()
    for sent in (request(), request() + b"\r\n", request()):
        answer = wire.send(sent).answer()
        assert (answer.status, answer.headers["Connection"]) == (202, "keep-alive")


def test_a_refusal_after_the_body_leaves_the_connection_open(served):
    wire = served.connect()
    assert wire.send(request(Content_Type="text/plain")).answer().status == 415
    assert wire.send(request()).answer().status == 202


def test_pipelined_replies_keep_their_order_and_end_at_a_refusal(served):
    wire = served.connect().send(request() + HEALTH + request("/no") + request("/behind") * 40)
    assert [wire.answer().status for _ in range(3)] == [202, 200, 403]
    assert wire.rest() == b""
    assert_never_handled(served, "/behind")


def test_a_request_sent_after_a_refusal_is_not_handled(served):
    wire, since = served.connect(), len(served.log)
    assert wire.send(request("/no")).answer().status == 403
    assert wire.send(request("/too-late") + b"not HTTP\r\n").rest() == b""
    assert_never_handled(served, "/too-late")
    assert "bad_request" not in served.log[since:]


def test_a_faulty_message_behind_a_pending_reply_is_not_answered(served):
    wire = served.connect().send(request() + request() + b"not HTTP\r\n")
    assert [wire.answer().status for _ in range(2)] == [202, 202]
    assert wire.rest() == b""


@pytest.mark.parametrize(
    "options",
    [{"Connection": "close"}, {"Connection": "TE, Close"}, {"version": "1.0"}],
    ids=["close", "token list", "HTTP/1.0"],
)
def test_a_sender_that_asked_to_close_gets_one_reply(served, options):
    wire = served.connect().send(request(**options) + request("/second"))
    answer = wire.answer()
    assert (answer.status, answer.headers["Connection"]) == (202, "close")
    assert wire.rest() == b""
    assert_never_handled(served, "/second")


def test_http_1_0_can_ask_for_keep_alive(served):
    wire = served.connect()
    for _ in range(2):
        assert wire.send(request(version="1.0", Connection="TE, Keep-Alive")).answer().status == 202


def test_a_sender_that_reads_only_after_its_upload_gets_the_refusal(served):
    wire = served.connect().send(head(Content_Length=UPLOAD) + bytes(UPLOAD))
    assert wire.answer().status == 413


def test_lingering_ends_after_two_seconds_and_is_capped(served):
    wires, began = [], time.monotonic()
    for _ in range(3):
        # A whole exchange lets the server notice the connections that earlier tests closed.
        assert served.ask(HEALTH).status == 200
        wires.append(served.connect().send(head(Content_Length=UPLOAD)))
        assert wires[-1].answer().status == 413
    past_the_cap, within_it = seconds_until_dropped(wires[2]), seconds_until_dropped(wires[0])
    assert past_the_cap < within_it < 5
    assert time.monotonic() - began > 1.9


def test_busy_comes_after_the_address_and_before_the_size(served):
    uploads = [served.connect() for _ in range(2)]
    for wire in uploads:
        assert wire.send(head(Content_Length=2, Expect="100-continue")).answer().status == 100

    busy = served.ask(head(Content_Length=UPLOAD, Expect="100-continue"))
    assert (busy.status, busy.json) == (503, {"error": "busy", "status": "rejected"})
    assert busy.headers["Connection"] == "close"
    served.wait_for_log("webhook: refused 503 busy")
    assert served.ask(request("/no")).status == 403
    assert served.ask(HEALTH).status == 200

    assert [wire.send(b"{}").answer().status for wire in uploads] == [202, 202]
    assert served.ask(request()).status == 202


def test_an_api_refusal_skips_a_body_that_has_arrived(served):
    wire = served.connect().send(request("/apps", body=request("/inside")))
    assert wire.answer().status == 401
    assert wire.send(HEALTH).answer().status == 200
    assert_never_handled(served, "/inside")


def test_an_api_refusal_does_not_wait_for_a_body(served):
    wire = served.connect().send(head("/apps", Content_Length=100, Expect="100-continue"))
    answer = wire.answer()
    assert (answer.status, answer.headers["Connection"]) == (401, "close")
    assert wire.rest() == b""


def test_a_faulty_message_after_a_finished_reply_is_answered(served):
    wire = served.connect()
    assert wire.send(request()).answer().status == 202
    assert wire.send(b"not HTTP\r\n").answer().json == {"error": "bad_request"}
