"""Each way to start the server, and each way in which a start is refused."""

import os
import re
import signal
import socket

import pytest

from tests.support.process import LISTENING, REPO, foliot, gunicorn, write_workflow
from tests.support.raw import chunk, chunked_head, head, request

CONFIG = ["-c", "python:foliot.server.config"]


def refusal_of(process):
    assert process.wait_for_exit() == 1, process.log
    assert "Traceback" not in process.log
    assert not re.search(LISTENING, process.log)
    [message] = re.findall(r"^Error: .*", process.log, re.MULTILINE)
    return message


def test_flags_and_files_override_variables_and_gunicorn_is_not_consulted(start, tmp_path):
    (tmp_path / "gunicorn.conf.py").write_text("raise SystemExit('read by accident')")
    file = write_workflow(tmp_path / "a,b:c.yaml")
    env = {
        "FOLIOT_PORT": "not a port",
        "FOLIOT_MAX_BODY_BYTES": "5000",
        "FOLIOT_WORKFLOWS": "missing.yaml",
        "GUNICORN_CMD_ARGS": "--preload",
    }
    server = start(foliot("serve", "--port", 0, "--max-body-bytes", 10, file), env=env)
    assert server.ask(request()).status == 202
    assert server.ask(head(Content_Length=11)).json["max_body_bytes"] == 10
    assert server.ask(head("/apps", method="GET")).status == 401


@pytest.mark.parametrize(("command", "only"), [("listen", "false"), ("serve", "true")])
def test_listen_answers_only_triggers_and_health(start, workflow, command, only):
    server = start(foliot(command, "--port", 0, workflow), env={"FOLIOT_LISTEN_ONLY": only})
    assert server.ask(request()).status == 202
    assert server.ask(head("/health", method="GET")).status == 200
    assert server.ask(request("/apps")).json == {"error": "forbidden"}


def test_a_replaced_worker_serves_the_files_as_they_were_at_the_start(start, workflow):
    server = start(foliot("serve", "--port", 0, workflow))
    assert server.ask(request()).status == 202
    write_workflow(workflow, "edited")
    [worker] = server.workers()
    os.kill(worker, signal.SIGKILL)
    server.wait_for_log("SIGKILL")
    assert server.ask(request()).status == 202
    assert server.ask(request("/edited")).status == 403
    server.wait_for_log("'/edited'")
    assert len(re.findall(LISTENING, server.log)) == 1
    assert server.log.count("verification is DISABLED") == 1


def test_gunicorn_in_the_repository_runs_foliots_worker(start, workflow):
    server = start(gunicorn("-w", 2), cwd=REPO, env={"FOLIOT_WORKFLOWS": str(workflow)})
    assert server.ask(request()).status == 202
    assert server.ask(request(Host=None)).json == {"error": "host_required"}
    assert len(server.workers()) == 2
    server.signal(signal.SIGTERM)
    assert server.wait_for_exit() == 0
    assert len(re.findall(LISTENING, server.log)) == 1
    assert server.log.count("verification is DISABLED") == 1


@pytest.mark.parametrize("config", [CONFIG, []], ids=["configured", "no configuration"])
def test_the_stock_gevent_worker_holds_bodies_to_their_limits(start, workflow, config):
    env = {
        "FOLIOT_WORKFLOWS": str(workflow),
        "FOLIOT_MAX_BODY_BYTES": "2000",
        "FOLIOT_BODY_TIMEOUT_MS": "500",
    }
    server = start(gunicorn(*config, "-k", "gevent", "-w", 2), env=env)
    assert server.ask(request()).status == 202
    upload = 32 * 1024 * 1024
    for sent, status in [
        (head(Content_Length=upload) + bytes(upload), 413),
        (chunked_head() + chunk(bytes(2001)) + chunk(b""), 413),
        (chunked_head() + b"zz\r\n", 400),
        (head(Content_Length=3) + b"{}", 408),
    ]:
        wire = server.connect().send(sent)
        answer = wire.answer()
        assert (answer.status, answer.headers["Connection"], wire.rest()) == (status, "close", b"")
    cut_short = server.connect().send(head(Content_Length=3) + b"{}").finish_sending()
    assert cut_short.answer().json == {"error": "bad_request"}
    assert len(re.findall(LISTENING, server.log)) == 1


@pytest.mark.parametrize(
    ("command", "env", "words"),
    [
        (foliot("serve", "--port", "eighty"), {}, "--port must be a whole number"),
        (foliot("serve"), {"FOLIOT_WORKERS": "0"}, "FOLIOT_WORKERS must be"),
        (foliot("serve", "--port", 0, "missing.yaml"), {}, "missing.yaml"),
        (gunicorn(*CONFIG), {"FOLIOT_WORKERS": "0"}, "FOLIOT_WORKERS must be"),
        (gunicorn(*CONFIG, "-e", "FOLIOT_MAX_PUSHES=0"), {}, "FOLIOT_MAX_PUSHES must be"),
        (gunicorn(*CONFIG, "-k", "sync"), {}, "-k gevent"),
        (gunicorn(*CONFIG, "-k", "gthread"), {}, "-k gevent"),
        (gunicorn(*CONFIG, "--preload"), {}, "without --preload"),
        (gunicorn("-k", "gevent", "--preload"), {}, "without --preload"),
        (gunicorn(*CONFIG, "--certfile", "cert.pem"), {}, "TLS"),
        (gunicorn(*CONFIG, "--proxy-protocol", "v1"), {}, "PROXY"),
    ],
)
def test_a_start_that_cannot_work_ends_with_one_message(start, command, env, words):
    assert words in refusal_of(start(command, env=env))


def test_a_bad_file_is_reported_once_however_many_workers(start, workflow):
    workflow.write_text("id: broken\nsteps: 5\n")
    process = start(foliot("serve", "--port", 0, "--workers", 3, workflow))
    refusal_of(process)
    assert process.log.count("Invalid workflow") == 1


def test_a_port_in_use_stops_the_start_before_anything_is_made(start, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        process = start(foliot("serve", "--port", taken.getsockname()[1]))
        assert "already in use" in refusal_of(process)
    assert not (tmp_path / "instance").exists()


@pytest.mark.parametrize("library", ["peewee", "psycopg"])
def test_a_database_library_imported_before_patching_is_refused(start, tmp_path, library):
    (tmp_path / "gunicorn.conf.py").write_text(
        f"import {library}\nfrom foliot.server.config import *\n"
    )
    assert f"{library} was imported before gevent" in refusal_of(start(gunicorn()))


def test_with_no_configuration_the_default_worker_refuses(start):
    process = start(gunicorn())
    assert process.wait_for_exit() != 0
    assert process.log.count("Error: gunicorn's sync worker cannot run") == 1
    assert "Traceback" not in process.log
