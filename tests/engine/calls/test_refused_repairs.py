"""A repair that would make a function's step fail for good is refused, and says why."""

from tests.engine.calls.talking import call, hand_back
from tests.engine.repairing import refused


def test_a_rewind_that_needs_new_links_when_none_can_be_made(local, app):
    local.engine.catalog.link_base = "https://foliot.example/@link/"
    app.register({"f": {"signals": ["yes"]}})
    run_id = app.start()
    hand_back(local, "f", call("ask", links={"signals": ["yes"]}), call("mail", output=1))
    local.engine.catalog.link_base = None
    message = refused(app, run_id, "rewind", step="f", call={"name": "mail", "n": 1})
    assert "FOLIOT_PUBLIC_URL" in message
