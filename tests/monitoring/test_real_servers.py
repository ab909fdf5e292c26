"""Two workers that serve, and a `listen` beside them, on one database and instance folder."""

import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from foliot.monitoring.alerts.finding import FindAlerts
from tests.monitoring.scraping import counts, samples, scrape
from tests.support.databases import MASTER_KEY, OPERATOR_TOKEN
from tests.support.forms import short_form_on
from tests.support.handler import Handler
from tests.support.local import Local
from tests.support.process import foliot, gunicorn
from tests.support.raw import head, request
from tests.support.server import Server
from tests.triggers.sending import write_file

SECRET_PATH = "/services/hunter2"
CONFIGURED = ("-c", "python:foliot.server.config")


def fail_a_run_a_minute_ago(database):
    with closing(Local(database)) as local:
        local.now -= 60_000
        FindAlerts(local.store).tick()
        app = local.new_app("earlier")
        app.register({"a": None})
        run_id = app.start()
        local.fail("a")
    return run_id


@short_form_on("postgres")
def test_counts_logs_and_alerts_of_a_whole_machine(serve, database, handler, tmp_path):
    failed_earlier = fail_a_run_a_minute_ago(database)
    file = write_file(
        tmp_path, steps={"a": {"retry": {"max_attempts": 1}}}, params_map={"n": "body.n"}
    )
    handler.respond = lambda task: None if task["params"]["n"] else (500, b"hunter2", {})
    with Handler() as slack:
        env = {
            "FOLIOT_ALERT_URL": slack.url + SECRET_PATH,
            "FOLIOT_HANDLER_URL": handler.url,
            "FOLIOT_LOG_FORMAT": "json",
            "FOLIOT_WORKFLOWS": str(file),
        }
        server = serve(command=gunicorn(*CONFIGURED, "-w", 2, "--log-level", "info"), env=env)
        face = serve(command=foliot("listen", "--port", 0), env=env)

        def deliver(number):
            sent = request("/flow", b'{"n": %d}' % number, Connection="close")
            return (face if number % 3 else server).process.ask(sent).json["run_id"]

        with ThreadPoolExecutor(6) as senders:
            runs = list(senders.map(deliver, range(18)))
        for run_id in runs:
            server.app("default").ended(run_id)
        [message] = slack.wait_for(1)
        assert [group["runId"] for group in message["alerts"]] == [failed_earlier]
        assert face.using(None).get("/metrics").status == 405

        def assert_counts():
            for _ in range(4):
                found = samples(server.process.ask(head("/metrics", method="GET")).body)
                assert counts(found, "deliveries_total") == {"accepted": 18, "unmounted": 1}
                assert counts(found, "pushes_total") == {"completed": 17, "handler_error": 1}
                assert found["push_duration_seconds_count"] == 18

        assert_counts()
        face.kill()
        for worker in server.process.workers():
            os.kill(worker, signal.SIGKILL)
        server.process.wait_for_log("was sent SIGKILL")
        assert_counts()
        assert len(slack.received) == 1

    refusal = server.process.ask(request("/flow", b"{"))
    server.process.wait_for_log("webhook: refused 400 invalid_json")
    log = server.process.log + face.process.log
    lines = [json.loads(line) for line in log.splitlines()]
    [refused] = [line for line in lines if "invalid_json" in line["message"]]
    assert (refused["request_id"], refused["app"]) == (refusal.headers["X-Request-Id"], "default")
    [push] = [line for line in lines if "run_id" in line]
    assert push == {
        "time": push["time"],
        "level": "WARNING",
        "message": "push failed: handler_error, with status 500",
        "app": "default",
        "run_id": runs[0],
        "step": "a",
    }
    assert [secret for secret in ("hunter2", MASTER_KEY, OPERATOR_TOKEN) if secret in log] == []


def test_a_stock_worker_logs_alike_and_serves_without_its_counters_folder(
    sqlite, handler, tmp_path
):
    (tmp_path / "instance").mkdir()
    (tmp_path / "instance" / "counters").write_text("in the way")
    env = sqlite | {
        "FOLIOT_INSTANCE_DIR": str(tmp_path / "instance"),
        "FOLIOT_WORKFLOWS": str(write_file(tmp_path, steps={"a": None})),
        "FOLIOT_HANDLER_URL": handler.url,
        "FOLIOT_LOG_LEVEL": "debug",
    }
    with Server(tmp_path, env, command=gunicorn("-k", "gevent")) as server:
        run_id = server.deliver("/flow", {}, {"X-Request-Id": "r1"}).expect(202)["run_id"]
        for line in (
            r"Z WARNING cannot write in \S+counters",
            f"Z DEBUG webhook: accepted request_id=r1 app=default workflow=flow run_id={run_id}\n",
            rf"Z DEBUG push completed after \d+ ms app=default run_id={run_id} step=a\n",
        ):
            server.process.wait_for_log(line)
        assert counts(scrape(server), "deliveries_total") == {"accepted": 1}
        server.process.signal(signal.SIGINT)
        server.process.wait_for_log("Z INFO Worker exiting")
