"""`wsgi` imported where no worker will serve it."""

import sys

import pytest

from tests.support.process import REPO, gunicorn

CHECK = ["-c", "python:foliot.server.config", "--check-config"]
IMPORT = [sys.executable, "-c", "import wsgi"]


@pytest.mark.parametrize(
    "command",
    [gunicorn("--check-config"), gunicorn("--print-config", "-k", "gevent"), IMPORT],
    ids=["check-config", "print-config", "import"],
)
def test_all_is_well_and_nothing_is_made(start, workflow, tmp_path, command):
    process = start(command, cwd=REPO, env={"FOLIOT_WORKFLOWS": str(workflow)})
    assert process.wait_for_exit() == 0, process.log
    assert not (tmp_path / "instance").exists()


@pytest.mark.parametrize(
    ("command", "env", "words"),
    [
        (IMPORT, {"FOLIOT_WORKFLOWS": "missing.yaml"}, "missing.yaml"),
        (gunicorn(*CHECK), {"SCRIPT_NAME": "foliot"}, "SCRIPT_NAME must be a path"),
        (gunicorn(*CHECK, "-e", "FOLIOT_MAX_PUSHES=0"), {}, "FOLIOT_MAX_PUSHES must be"),
        (gunicorn(*CHECK, "-k", "sync"), {}, "-k gevent"),
        (gunicorn(*CHECK, "--preload"), {}, "without --preload"),
    ],
)
def test_what_would_stop_a_start_fails_the_check(start, command, env, words):
    process = start(command, cwd=REPO, env=env)
    assert process.wait_for_exit() == 1
    assert words in process.log and "Traceback" not in process.log


def test_another_server_gets_an_app_that_takes_no_work(start):
    script = "import wsgi; r = wsgi.app.test_client().post('/open'); print(r.status_code, r.json)"
    start([sys.executable, "-c", script], cwd=REPO).wait_for_log("503 .*by a gunicorn worker")
