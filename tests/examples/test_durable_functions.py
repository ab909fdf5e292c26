"""The examples that loop, as they are, with a real server."""

import queue
import re
import runpy
import threading

import pytest
import urllib3

from tests.sdk.hosting import ended, push_to, serving_wsgi
from tests.support.databases import new_database
from tests.support.process import REPO
from tests.support.server import Server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    address = {"FOLIOT_PUBLIC_URL": "https://foliot.test"}
    with new_database(folder) as database, Server(folder, database | address) as server:
        yield server


@pytest.fixture
def host(client, monkeypatch):
    def host(name, workflow):
        folder = REPO / "examples" / name
        monkeypatch.setenv("FOLIOT_SIGNING_SECRET", client.reveal_signing_secret("test"))
        monkeypatch.syspath_prepend(folder)
        client.register_workflow(workflow, (folder / "workflow.yaml").read_bytes())
        return runpy.run_path(folder / "handler.py", {"print": printed})["app"]

    def printed(text, **_):
        host.emails.put(text)

    host.emails = queue.Queue()
    return host


def test_agent(client, host):
    with serving_wsgi(host("agent", "agent")) as url:
        push_to(client, url)
        params = {"question": "Where is order A-1?", "approver": "support@example.com"}
        run_id = client.start_run("agent", params)["id"]
        link = (
            client.url
            + re.search(r"Approve: https://foliot.test(\S+)", host.emails.get(timeout=20))[1]
        )
        assert b"May the assistant make the refund" in urllib3.request("GET", link).data
        assert urllib3.request("POST", link).status in (200, 202)
        assert ended(client, run_id)["steps"]["converse"]["output"] == "I have refunded order A-1."
        assert host.emails.empty()


def test_paging(client, host):
    crm = runpy.run_path(REPO / "examples/paging/crm.py")["Crm"]()
    threading.Thread(target=crm.serve_forever, args=[0.01], daemon=True).start()
    with crm, serving_wsgi(host("paging", "sync-contacts")) as url:
        push_to(client, url)
        run = ended(client, client.start_run("sync-contacts", {"url": crm.url})["id"])
        crm.shutdown()
    assert run["steps"]["sync"]["output"] == {"copied": 250}
    assert crm.asked_for == [0, 50, 100, 150, 150, 200]
