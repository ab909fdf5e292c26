"""Two real servers on one database: one has the API, and the other only listens."""

import os
import signal
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
from twilio.request_validator import RequestValidator

from tests.support.forms import short_form_on
from tests.support.process import REPO, foliot
from tests.support.raw import PATIENCE, chunk, chunked_head, head
from tests.support.server import Server
from tests.triggers.sending import (
    FORM,
    GITHUB,
    SECRET,
    TOKEN,
    github_proof,
    mount,
    newest,
    set_secret,
    write_file,
)

TWILIO = GITHUB | {"mode": "twilio"}


def twilio_environ(folder):
    """Makes the example plugin look installed."""
    info = folder / "site" / "foliot_twilio-1.0.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Name: foliot-twilio\nVersion: 1.0\n")
    (info / "entry_points.txt").write_text("[foliot]\ntwilio = foliot_twilio\n")
    return {"PYTHONPATH": f"{info.parent}{os.pathsep}{REPO / 'examples' / 'twilio-plugin'}"}


@pytest.fixture(scope="module")
def pair(make_database, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pair")
    file = write_file(folder, "sms", auth=TWILIO, params_map={"text": "body.Body"})
    signing = twilio_environ(folder) | {"HOOK_SECRET": SECRET}
    limits = "--max-body-bytes", 2000, "--body-timeout-ms", 1000
    listen = foliot("listen", "--port", 0, "--workers", 2, *limits, file)
    with (
        make_database() as environ,
        Server(folder, environ | signing) as api,
        Server(folder, environ | signing, command=listen) as face,
    ):
        yield SimpleNamespace(api=api, face=face, file=file, signing=signing)
        assert "Traceback" not in api.process.log + face.process.log


def test_a_change_holds_at_once_on_the_other_server(pair):
    app = pair.api.new_app("changes")

    def statuses(secret):
        headers = {"X-Token": secret, "Connection": "close"}
        return {pair.face.deliver("/hooks/changes/flow", {}, headers).status for _ in range(6)}

    assert statuses(SECRET) == {403}
    set_secret(app)
    mount(app, auth=TOKEN)
    assert statuses(SECRET) == {202}
    set_secret(app, "another")
    assert (statuses(SECRET), statuses("another")) == ({403}, {202})
    mount(app, auth=TOKEN, filter={"path": "body.a", "value": "b"})
    assert statuses("another") == {200}
    app.delete("/workflows/flow").expect(204)
    assert statuses("another") == {403}


def test_twenty_copies_at_once_make_one_run(pair, handler):
    app = pair.api.new_app("copies", handler.url)
    mount(app, steps={"a": None}, dedup={"id_from": "body.id"})
    with ThreadPoolExecutor(20) as pool:
        servers = [pair.api, pair.face] * 10
        answers = list(pool.map(lambda s: s.deliver("/hooks/copies/flow", {"id": 1}), servers))
    assert Counter(answer.status for answer in answers) == {202: 1, 200: 19}
    [run] = app.items("/runs")
    assert app.ended(run["id"])["status"] == "completed"
    assert len(handler.tasks) == 1
    outcomes = Counter(entry["outcome"] for entry in app.items("/deliveries"))
    assert outcomes == {"accepted": 1, "deduplicated": 19}


def test_refusals_reach_the_log_with_nobody_asking_that_process(pair):
    app, path = pair.api.new_app("refusals"), "/hooks/refusals/flow"
    set_secret(app)
    mount(app, auth=GITHUB)
    proof = {"X_Hub_Signature_256": github_proof(b"{}")["X-Hub-Signature-256"]}
    for sent, status in [
        (chunked_head(path, **proof) + chunk(b"{") + chunk(b"}") + chunk(b""), 202),
        (chunked_head(path, **proof) + chunk(b"[]") + chunk(b""), 403),
        (chunked_head(path) + chunk(b" " * 2001) + chunk(b""), 413),
        (head(path, Content_Length=2), 408),
    ]:
        assert pair.face.process.ask(sent).status == status
    give_up_at = time.monotonic() + PATIENCE
    while len(entries := app.items("/deliveries")) < 4:
        assert time.monotonic() < give_up_at
    late, large, forged, _ = (entry["reason"] for entry in entries)
    assert "--body-timeout-ms" in late
    assert "--max-body-bytes" in large
    assert "does not match" in forged
    assert proof["X_Hub_Signature_256"] not in pair.face.process.log


def test_a_form_signed_by_twilios_library_is_accepted_and_replayed(pair):
    app, form = pair.api.new_app("texts"), {"Body": "é & more", "From": "+15550100"}
    set_secret(app)
    mount(app, auth=TWILIO, params_map={"text": "body.Body"})
    for owner, path in [(app, "/hooks/texts/flow?a=1"), (pair.api.app("default"), "/sms")]:
        proof = RequestValidator(SECRET).compute_signature(pair.face.url + path, form)
        headers = FORM | {"X-Twilio-Signature": proof}
        answer = pair.face.deliver(path, urlencode(form).encode(), headers)
        assert (answer.status, answer.headers["Content-Type"]) == (200, "text/xml")
        first = newest(owner)["runId"]
        second = owner.post(f"/deliveries/{newest(owner)['id']}/replay").expect(200)["runId"]
        assert first != second
        assert owner.run(first)["params"] == owner.run(second)["params"] == {"text": "é & more"}


def test_foliot_send(pair):
    def send(secret):
        command = foliot("send", pair.file, "-", "--url", pair.face.url)
        env = os.environ | pair.signing | {"HOOK_SECRET": secret}
        done = subprocess.run(command, input="Body=hi\n", env=env, capture_output=True, text=True)
        return done.returncode, done.stdout

    status, output = send(SECRET)
    run = pair.api.app("default").get("/runs?limit=1").expect(200)["items"][0]
    assert (status, output) == (0, '200 <?xml version="1.0" encoding="UTF-8"?><Response />\n')
    assert run["params"] == {"text": "hi"}
    assert send("wrong") == (1, '403 {"error":"forbidden"}\n')


@short_form_on("sqlite")
def test_a_stop_writes_the_refusals_that_were_waiting(serve, local, app):
    mount(app)
    server = serve()
    server.deliver("/hooks/shop/flow", {}, FORM).expect(415)
    server.process.signal(signal.SIGTERM)
    assert server.process.wait_for_exit() == 0
    assert newest(app)["outcome"] == "rejected"
