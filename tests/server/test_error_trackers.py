"""A request that raises reaches Sentry through Flask's signal."""

import re

import pytest

from tests.support.databases import execute
from tests.support.process import REPO, gunicorn
from tests.support.server import Server

# Without its logging integration, Sentry can hear of an error only from Flask.
WATCHED = """
import flask
import sentry_sdk
from sentry_sdk.integrations.flask import FlaskIntegration

events, paths = [], []

class InMemory(sentry_sdk.Transport):
    def capture_envelope(self, envelope):
        if event := envelope.get_event():
            error = event["exception"]["values"][-1]
            events.append([error["mechanism"]["type"], error["value"], event["request"]["url"]])

sentry_sdk.init(
    "http://key@127.0.0.1/1", transport=InMemory, default_integrations=False,
    integrations=[FlaskIntegration()], max_request_body_size="never",
)

import wsgi

@flask.got_request_exception.connect_via(wsgi.app)
def note(sender, exception):
    paths.append(flask.request.path)

def app(environ, start_response):
    if environ["PATH_INFO"] == "/heard":
        heard = flask.Response(flask.json.dumps([events, paths]), mimetype="application/json")
        return heard(environ, start_response)
    return wsgi.app(environ, start_response)
"""


PRINTING = """
class Printing(sentry_sdk.Transport):
    def capture_envelope(self, envelope):
        if event := envelope.get_event():
            print("event:", event, flush=True)

sentry_sdk.init("http://key@127.0.0.1/1", transport=Printing,
"""
RECIPE = re.search(
    r"(?s)# watched\.py.*?(?=```)", (REPO / "docs/operations/deployment.md").read_text()
)[0]
BREAK_RUNS = "CREATE TRIGGER broken BEFORE INSERT ON run BEGIN SELECT RAISE(ABORT, 'broken'); END"


@pytest.fixture
def server(tmp_path, sqlite, workflow, source):
    (tmp_path / "watched.py").write_text(source)
    command = [*gunicorn("-c", "python:foliot.server.config")[:-1], "watched:app"]
    with Server(tmp_path, sqlite | {"FOLIOT_WORKFLOWS": str(workflow)}, command=command) as server:
        yield server


@pytest.mark.parametrize("source", [WATCHED], ids=["flask only"])
def test_failures_are_heard_once_and_refusals_never(server, sqlite):
    server.get("/apps/absent").expect(404)
    server.deliver("/absent", {}).expect(403)
    execute(sqlite, BREAK_RUNS)
    started = server.post("/apps/default/runs", {"workflow": "open"})
    assert started.expect(500)["error"] == "internal_error"
    assert server.deliver("/open", {}).expect(500) == {"error": "internal_error"}
    events, paths = server.get("/heard").expect(200)
    assert paths == ["/apps/default/runs", "/open"]
    assert events == [["flask", "broken", server.url + path] for path in paths]


@pytest.mark.parametrize("source", [RECIPE.replace("sentry_sdk.init(", PRINTING)], ids=["recipe"])
def test_the_documented_recipe_reports_once_and_tells_no_secret(server, sqlite):
    server.get("/health").expect(200)
    execute(sqlite, BREAK_RUNS)
    server.deliver("/open", {"card": "hunter2"}, {"X-Proof": "hunter2"}).expect(500)
    server.kill()
    [event] = re.findall("(?m)^event: .*", server.process.log)
    assert "'type': 'flask'" in event and "hunter2" not in event
