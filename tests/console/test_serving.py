import pytest

from foliot.console.page import ConsolePage
from foliot.settings import Settings


@pytest.fixture
def anyone(server):
    return server.using(None)


def test_the_root_leads_to_the_console(anyone):
    for path in ("/", "/console"):
        answer = anyone.get(path)
        assert (answer.status, answer.headers["Location"]) == (302, "/console/")
    stray, elsewhere = anyone.post("/", {}), anyone.post("/nowhere", {})
    assert (stray.status, stray.body) == (elsewhere.status, elsewhere.body)


def test_the_page_has_a_strict_policy(anyone):
    answer = anyone.get("/console/apps/shop/runs/1")
    policy = answer.headers["Content-Security-Policy"]
    assert answer.status == 200
    assert "default-src 'none'; script-src 'self'; style-src 'self';" in policy
    assert "frame-ancestors 'none'" in policy
    assert "unsafe" not in policy and "http" not in policy
    anyone.post("/console/").expect(405)


def test_files_are_revalidated_and_only_the_consoles(anyone):
    script = anyone.get("/console/static/main.js")
    assert script.headers["Content-Type"].startswith("text/javascript")
    assert script.headers["Cache-Control"] == "no-cache"
    unchanged = {"If-None-Match": script.headers["ETag"]}
    assert anyone.request("GET", "/console/static/main.js", headers=unchanged).status == 304
    for name in ("absent.js", "lib", "..%2Fpage.py", "%00"):
        anyone.get(f"/console/static/{name}").expect(404)


def test_a_publishable_key_with_no_host_leaves_clerk_out(caplog):
    environ = {
        "FOLIOT_CLERK_ISSUER": "https://clerk.example.com",
        "FOLIOT_CLERK_PUBLISHABLE_KEY": "pk_test_cut",
    }
    page = ConsolePage(Settings.from_environ(environ))
    assert "data-clerk" not in page.html("") and "unsafe" not in page.policy
    assert "FOLIOT_CLERK_PUBLISHABLE_KEY" in caplog.text
