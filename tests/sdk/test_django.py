import sys

from tests.sdk.hosting import ended, push_to, start
from tests.support.databases import OPERATOR_TOKEN
from tests.support.process import REPO, Process

DROP = "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = 'django'"


def test_with_the_documented_hooks_a_dropped_connection_costs_no_attempt(client, cluster, tmp_path):
    cluster.execute("CREATE DATABASE django")
    command = [
        sys.executable,
        "-P",
        REPO / "tests/sdk/django_app.py",
        REPO / "docs/reference/sdk.md",
    ]
    env = {
        "DATABASE_PORT": str(cluster.port),
        "FOLIOT_URL": client.url,
        "FOLIOT_TOKEN": OPERATOR_TOKEN,
        "FOLIOT_APP": client.app,
        "FOLIOT_SIGNING_SECRET": client.reveal_signing_secret("test"),
    }
    with Process(command, tmp_path, env=env) as app:
        push_to(client, app.wait_for_log(r"serving at (\S+)")[1])
        for dispatch in ("push", "push", "pull", "pull"):
            options = {"dispatch": dispatch, "retry": {"max_attempts": 1}}
            run = ended(client, start(client, dict.fromkeys(["plain", "awaited"], options)))
            outputs = [step["output"] for step in run["steps"].values()]
            assert outputs == [["contenttype"]] * 2, app.log
            cluster.execute(DROP)
