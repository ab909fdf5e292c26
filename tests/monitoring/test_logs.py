import json
import logging
import re

import pytest

from foliot.common import logs
from foliot.errors import StartupError
from foliot.settings import Settings
from tests.triggers.sending import TOKEN, mount, set_secret

HEADER = "X-Request-Id"
MADE_HERE = re.compile("[0-9a-f]{16}")


@pytest.fixture
def written(caplog, monkeypatch):
    """Chooses a format, and returns what has been logged in it."""
    caplog.handler.setFormatter(logs.FORMATTER)

    def choose(as_json):
        monkeypatch.setattr(logs.FORMATTER, "as_json", as_json)
        caplog.clear()
        return caplog

    return choose


def test_a_callers_id_is_kept_only_if_it_is_harmless(plain):
    def answered(given):
        return plain.request("GET", "/health", headers={HEADER: given}).headers[HEADER]

    for harmless in ("7f3a", "Root=1-67891233-abcdef", "a" * 128):
        assert answered(harmless) == harmless
    made = [answered(bad) for bad in ("", "a b", "a" * 129, "é", "\x1b[2J", '"', "-rf", "<b>")]
    assert all(map(MADE_HERE.fullmatch, made))
    assert len(set(made)) == len(made)


def test_refusals_that_must_be_identical_carry_no_id(plain):
    app = plain.new_app()
    set_secret(app)
    refusals = [
        plain.using(None).get("/apps"),
        plain.get("/apps/absent"),
        plain.deliver("/nowhere", {}),
        mount(app, auth=TOKEN)({}, {HEADER: "mine"}),
    ]
    assert [answer.status for answer in refusals] == [401, 404, 403, 403]
    assert not any(HEADER in answer.headers for answer in refusals)
    assert HEADER in app.post("/runs", {}).headers


def test_both_formats_have_the_same_fields(plain, written, monkeypatch):
    app = plain.new_app()

    def broken(*_):
        raise RuntimeError("one\n2027-01-01T00:00:00Z ERROR forged \x1b[2J")

    monkeypatch.setattr("foliot.store.runs.runs.find_id", broken)
    log = written(as_json=True)
    answer = app.get("/runs/a%0Ab")
    line = json.loads(log.text)
    assert re.fullmatch(r"[\d-]{10}T[\d:]{8}\.\d{3}Z", line.pop("time"))
    assert "RuntimeError: one\n" in line.pop("exception")
    assert line == {
        "level": "ERROR",
        "message": r"GET '/apps/shop/runs/a\nb' failed",
        "request_id": answer.headers[HEADER],
        "app": "shop",
        "run_id": "a\nb",
    }

    log = written(as_json=False)
    app.request("GET", "/runs/a%0Ab", headers={HEADER: "mine"})
    head, *trace = log.text.splitlines()
    assert head.endswith(rf"Z ERROR {line['message']} request_id=mine app=shop run_id='a\nb'")
    assert trace[-1] == r"  2027-01-01T00:00:00Z ERROR forged \x1b[2J"

    log = written(as_json=False)
    logging.getLogger("foliot").warning("between requests")
    assert log.text.endswith("WARNING between requests\n")


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("FOLIOT_LOG_FORMAT", "xml"),
        ("FOLIOT_LOG_LEVEL", "loud"),
        ("FOLIOT_ALERT_URL", "hooks.example/hunter2"),
        ("FOLIOT_ALERT_URL", "https://hooks.example:hunter2/"),
        ("FOLIOT_ALERT_URL", "https://[hunter2]/"),
        ("FOLIOT_ALERT_URL", "https://hooks.example/a hunter2"),
        ("FOLIOT_ALERT_URL", "https:///hunter2"),
    ],
)
def test_a_bad_setting_is_named_and_a_secret_one_is_not_shown(name, value):
    with pytest.raises(StartupError, match=f"{name} must be") as refusal:
        Settings.from_environ({name: value})
    assert "hunter2" not in str(refusal.value)
