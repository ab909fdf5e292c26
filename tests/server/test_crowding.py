"""Stalled senders must not shut a genuine one out."""

import resource

from tests.support.process import foliot
from tests.support.raw import head, request


def serve_with_open_files(start, workflow, soft, hard):
    return start(
        foliot("serve", "--port", 0, "--body-timeout-ms", 600_000, workflow),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (soft, hard)),
    )


def test_a_delivery_is_accepted_beside_200_stalled_uploads(start, workflow):
    # The soft limit is too low for them, so the server has to raise it.
    server = serve_with_open_files(start, workflow, 128, 1024)
    stalled = [server.connect() for _ in range(200)]
    for wire in stalled:
        assert wire.send(head(Content_Length=100, Expect="100-continue")).answer().status == 100
    assert server.ask(request()).status == 202
    assert not any(wire.has_input() for wire in stalled)


def test_the_longest_silent_connection_gives_way_when_there_is_no_room(start, workflow):
    server = serve_with_open_files(start, workflow, 150, 150)
    silent = [server.connect().send(b"POST /open HT") for _ in range(200)]
    assert server.ask(request()).status == 202
    assert silent[0].has_input()
    assert not silent[-1].has_input()
    assert "Traceback" not in server.log
