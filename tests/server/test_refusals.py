"""The replies that are given before a body has been read in full."""

import pytest

from tests.support.raw import chunk, chunked_head, head, json_of_size, request

LIMIT = 2000
TIMEOUT_MS = 1000
FLAGS = ["--max-body-bytes", LIMIT, "--body-timeout-ms", TIMEOUT_MS]

TOO_LARGE = 413, {"error": "payload_too_large", "max_body_bytes": LIMIT}
LATE_BODY = 408, {"error": "request_timeout", "body_timeout_ms": TIMEOUT_MS}
LATE_HEADERS = (
    408,
    {"error": "request_timeout", "headers_timeout_ms": TIMEOUT_MS, "request_timeout_ms": 300_000},
)
LARGE_HEADERS = 431, {"error": "header_fields_too_large", "max_header_bytes": 16384}
BAD = 400, {"error": "bad_request"}
EXPECTATION = 417, {"error": "expectation_failed"}
NO_HOST = 400, {"error": "host_required"}
METHOD = 405, {"error": "method_not_allowed"}
FORBIDDEN = 403, {"error": "forbidden"}


def with_head_of_size(size):
    return request(X_Pad="x" * (size - len(head(Content_Length=2, X_Pad=""))))


REFUSED = {
    # The first four also fail every check that comes after their own.
    "expect": (
        head("/no", method="PUT", Host=None, Expect="later", Content_Length=LIMIT + 1),
        EXPECTATION,
    ),
    "host": (head("/no", method="PUT", Host=None, Content_Length=LIMIT + 1), NO_HOST),
    "method": (head("/no", method="PUT", Content_Length=LIMIT + 1), METHOD),
    "address": (head("/no", Content_Length=LIMIT + 1), FORBIDDEN),
    "method at a mount": (head(method="GET"), METHOD),
    "address with a NUL": (request("/hooks/a%00/b"), FORBIDDEN),
    "declared size": (head(Content_Length=LIMIT + 1, Content_Type="text/plain"), TOO_LARGE),
    "size, with no 100": (head(Content_Length=LIMIT + 1, Expect="100-continue"), TOO_LARGE),
    "address, with no 100": (head("/no", Content_Length=2, Expect="100-continue"), FORBIDDEN),
    "chunked size, unfinished": (chunked_head() + chunk(b"x" * LIMIT) + b"5\r\nx", TOO_LARGE),
    "late body": (head(Content_Length=10) + b"{}", LATE_BODY),
    "late last chunk": (chunked_head() + chunk(b"{}"), LATE_BODY),
    "late headers": (head()[:-2], LATE_HEADERS),
    "nothing sent": (b"", LATE_HEADERS),
    "one byte too many headers": (with_head_of_size(16385), LARGE_HEADERS),
    "many headers": (request(**{f"X_{n}": "x" * 100 for n in range(200)}), LARGE_HEADERS),
    "endless header": (head()[:-2] + b"X-Pad: " + b"x" * 40_000, LARGE_HEADERS),
    "long address": (request("/open?" + "x" * 17_000), LARGE_HEADERS),
    "large trailers": (chunked_head() + b"0\r\nX-Pad: " + b"x" * 40_000, LARGE_HEADERS),
    "chunk extensions": (
        chunked_head() + chunk(b"{}", b";a=" + b"x" * 17_000) + chunk(b""),
        (413, {"error": "chunk_extensions_too_large"}),
    ),
    "not HTTP": (b"hello\r\n", BAD),
    "bare line feeds": (b"POST /open HTTP/1.1\nHost: a\n\n", BAD),
    "header with no colon": (head()[:-2] + b"oops\r\n\r\n", BAD),
    "length that is no number": (head(Content_Length="two"), BAD),
    "length and chunks": (chunked_head(Content_Length=2), BAD),
    "unknown coding": (head(Transfer_Encoding="zip"), BAD),
    "a coding before chunked": (head(Transfer_Encoding="gzip, chunked") + chunk(b""), BAD),
    "chunked twice": (chunked_head(transfer_encoding="chunked") + chunk(b""), BAD),
    "an empty coding and a length": (request(Transfer_Encoding=""), BAD),
    "chunks in HTTP/1.0": (chunked_head(version="1.0") + chunk(b""), BAD),
    "the same length twice": (request(content_length=2), BAD),
    "length with a sign": (head(Content_Length="+2") + b"{}", BAD),
    "length of endless zeros": (head(Content_Length="0" * 5000 + "2") + b"{}", BAD),
    "two hosts": (request(host="other.test"), BAD),
    "folded header": (request(X_Note="a\r\n b"), BAD),
    "bare line feed among headers": (request(X_Note="a\nX-Other: b"), BAD),
    "bare line feed after a chunk's size": (chunked_head() + b"2\n{}\r\n0\r\n\r\n", BAD),
    "no version": (b"GET /open\r\n", BAD),
    "length among trailers": (chunked_head() + b"0\r\nContent-Length: 2\r\n\r\n", BAD),
    "chunk size": (chunked_head() + b"zz\r\n{}\r\n0\r\n\r\n", BAD),
    "chunk longer than its size": (chunked_head() + b"2\r\n{}{}\r\n0\r\n\r\n", BAD),
}


def assert_refused(server, wire, expected, since):
    status, body = expected
    answer = wire.answer()
    assert (answer.status, answer.json) == (status, body)
    assert answer.headers["Content-Type"] == "application/json"
    assert answer.headers["Connection"] == "close"
    assert wire.rest() == b""
    server.wait_for_log(f"webhook: refused {status} {body['error']}", since)


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_is_answered_closed_and_logged(served, case):
    sent, expected = REFUSED[case]
    since = len(served.log)
    assert_refused(served, served.connect().send(sent), expected, since)


@pytest.mark.parametrize(
    "sent",
    [
        head()[:-2],
        head(Content_Length=3) + b"{}",
        chunked_head() + chunk(b"{}"),
        chunked_head() + chunk(b"{}") + b"0\r\n",
    ],
    ids=["headers", "declared body", "no last chunk", "no end of trailers"],
)
def test_a_request_cut_short_is_never_accepted(served, sent):
    since = len(served.log)
    assert_refused(served, served.connect().send(sent).finish_sending(), BAD, since)


ACCEPTED = {
    "body at the limit": request(body=json_of_size(LIMIT)),
    "chunks at the limit": chunked_head() + chunk(json_of_size(LIMIT)) + chunk(b""),
    "chunk extensions and trailers": (
        chunked_head() + chunk(b"{", b";a=b") + chunk(b"}") + b"0\r\nX-Sum: 1\r\n\r\n"
    ),
    "an offer of HTTP/2": request(Connection="Upgrade", Upgrade="h2c"),
    "an offer of HTTP/2, with chunks": (
        chunked_head(Connection="Upgrade", Upgrade="h2c") + chunk(b"{}") + chunk(b"")
    ),
    "headers at the limit": with_head_of_size(16384),
    "many small headers": request(**{f"X_{n}": "x" for n in range(300)}),
    "long query": request("/open?q=" + "x" * 10_000),
    "absolute address": request("http://foliot.test/open"),
    "HTTP/1.0 with no Host and any Expect": request(version="1.0", Host=None, Expect="later"),
    "SCRIPT_NAME header": head(Content_Length=2)[:-2] + b"SCRIPT_NAME: /open\r\n\r\n{}",
}


@pytest.mark.parametrize("case", ACCEPTED)
def test_a_request_within_the_limits_is_accepted(served, case):
    assert served.ask(ACCEPTED[case]).status == 202


@pytest.mark.parametrize("expect", ["100-continue", "later, 100-Continue"])
def test_a_sender_that_waits_is_told_to_continue(served, expect):
    wire = served.connect().send(head(Content_Length=2, Expect=expect))
    assert wire.answer().status == 100
    assert wire.send(b"{}").answer().status == 202


@pytest.mark.parametrize(
    ("opening", "expected"),
    [(head()[:-2] + b"X-Slow: ", LATE_HEADERS), (head(Content_Length=LIMIT), LATE_BODY)],
    ids=["headers", "body"],
)
def test_a_trickle_does_not_extend_the_time_limit(served, opening, expected):
    since = len(served.log)
    wire = served.connect().send(opening)
    for _ in range(100):
        if wire.send(b"x").has_input(timeout=0.1):
            break
    else:
        pytest.fail("the request was still open after ten times the limit")
    assert_refused(served, wire, expected, since)


@pytest.mark.parametrize(("host", "status"), [("a", 405), (None, 400)])
def test_a_refusal_of_head_has_no_body(served, host, status):
    wire = served.connect().send(head(method="HEAD", Host=host))
    assert wire.answer(has_body=False).status == status
    assert wire.rest() == b""


def test_the_log_has_no_query_no_header_and_no_raw_control_character(served):
    since = len(served.log)
    served.ask(b"POST /open?token=hunter2 HTTP/9\r\n\r\n")
    served.ask(head()[:-2] + b"Authorization hunter2\r\n\r\n")
    served.ask(request("/a%0Aforged%1B?token=hunter2"))
    served.wait_for_log(r"refused 403 forbidden for POST '/a\\nforged\\x1b' from 127", since)
    assert served.log[since:].count("bad_request") == 2
    assert "hunter2" not in served.log
