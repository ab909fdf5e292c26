import signal
import sys
from contextlib import closing

import pytest

from foliot.common import traces
from foliot.monitoring.tracing import switch
from tests.monitoring.collector import Collector
from tests.support.local import Local
from tests.support.server import Server

TRACE, CALLER = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
GIVEN = f"00-{TRACE}-{CALLER}-01"
HOOK = {"type": "webhook", "path": "/in", "auth": {"mode": "none"}}


@pytest.fixture
def local(sqlite):
    with closing(Local(sqlite)) as local:
        yield local


@pytest.fixture
def collector():
    with Collector() as collector:
        yield collector


@pytest.fixture
def exporting(local, collector, monkeypatch):
    """Gives the engine a tracer. What it returns closes that, and gives the spans."""
    stops = []

    def begin(**more):
        for name, value in (collector.environ | more).items():
            monkeypatch.setenv(name, value)
        tracing = switch.chosen()
        monkeypatch.setattr(local.engine.catalog, "tracing", tracing)
        stops.append(tracing.close)
        return lambda: stops.pop()() or collector.spans

    yield begin
    for stop in stops:
        stop()


def start(app, traceparent=GIVEN, **params):
    body = {"workflow": "flow", "params": params}
    return app.post("/runs", body, {"traceparent": traceparent}).expect(201)


def test_with_no_spans_the_context_is_passed_on_as_it_came(local, app):
    app.register({"deep": {"dispatch": "pull"}}, "child")
    app.register({"a": None, "sub": {"workflow": {"id": "child"}}}, trigger=HOOK)
    assert start(app)["traceparent"] == GIVEN
    local.deliver("/hooks/shop/in", {}, {"traceparent": GIVEN}).expect(202)
    assert [task["traceparent"] for task in local.pushes() + app.claim(max=9)] == [GIVEN] * 4
    assert start(app, "nonsense")["traceparent"] is None
    assert "traceparent" not in local.pushed("a")


@pytest.mark.parametrize(
    ("header", "kept"),
    [
        (f" {GIVEN} ", GIVEN),
        (f"cc{GIVEN[2:]}-what-the-future-adds", GIVEN),
        (f"{GIVEN}-more", None),
        (f"ff{GIVEN[2:]}", None),
        (GIVEN.upper(), None),
        (GIVEN.replace(TRACE, "0" * 32), None),
        (GIVEN.replace(CALLER, "0" * 16), None),
        (f"{GIVEN},{GIVEN}", None),
        (f"{GIVEN}\r\nx: y", None),
    ],
)
def test_only_a_valid_header_is_kept(header, kept):
    assert traces.accepted(header) == kept


def test_runs_and_attempts_form_a_tree_with_no_payload_in_it(local, app, exporting, collector):
    finish = exporting()
    app.register({"deep": {"for_each": "params.all"}}, "child")
    child = {"depends_on": "a", "workflow": {"id": "child", "params_map": {"all": "params.all"}}}
    app.register({"a": None, "sub": child})
    run = start(app, all=["private"])
    first = local.pushed("a")
    local.advance(3)
    local.fail(first, "private", retryable=True)
    local.advance(2)
    local.complete("a", "deep", output="private")
    local.advance()
    failed, retried, item, of_child, of_run = spans = finish()
    assert {(span.trace_id, span.attributes["service.name"]) for span in spans} == {
        (TRACE, "foliot")
    }
    assert [(span.name, span.parent_id, span.seconds, span.is_error) for span in spans] == [
        ("attempt a", of_run.id, 3, True),
        ("attempt a", of_run.id, 0, False),
        ("attempt deep", of_child.id, 0, False),
        ("run child", of_run.id, 0, False),
        ("run flow", CALLER, 5, False),
    ]
    assert first["traceparent"] == f"00-{TRACE}-{failed.id}-01"
    assert (failed.attributes["error.type"], retried.attributes["foliot.attempt"]) == (
        "handler_error",
        2,
    )
    assert (item.attributes["foliot.index"], of_run.attributes["foliot.run.id"]) == (0, run["id"])
    assert b"private" not in collector.bodies
    assert first["attemptToken"].encode() not in collector.bodies


def test_calls_are_spans_and_so_is_a_run_that_is_reopened(local, app, exporting):
    def after(seconds, task, name, **call):
        local.advance(seconds)
        app.answer(task, "calls", calls=[{"name": name, "n": 1, **call}]).expect(200)

    finish = exporting()
    app.register({"a": {"dispatch": "pull"}})
    run_id = start(app)["id"]
    [task] = app.claim()
    after(1, task, "fetch", output=1)
    after(2, task, "send", error={"message": "no", "retryable": False})
    nap = {"name": "nap", "n": 1, "sleep": {"seconds": 7}}
    app.answer(task, calls=[nap], resume=True).expect(200)
    local.advance(7)
    app.answer(*app.claim(), "fail", error={"retryable": False}).expect(200)
    local.advance(100)
    app.post(f"/runs/{run_id}/redrive").expect(200)
    local.advance(4)
    app.answer(*app.claim()).expect(200)
    spans = finish()
    attempt, first, second = spans[2].id, spans[5].id, spans[7].id
    assert [(s.name, s.parent_id, s.seconds, s.attributes["foliot.outcome"]) for s in spans] == [
        ("call fetch", attempt, 1, "completed"),
        ("call send", attempt, 2, "failed"),
        ("attempt a", first, 3, "handed_back"),
        ("call nap", first, 7, "completed"),
        ("attempt a", first, 0, "failed"),
        ("run flow", CALLER, 10, "failed"),
        ("attempt a", second, 0, "completed"),
        ("run flow", first, 4, "completed"),
    ]
    assert len({span.id for span in spans}) == len(spans)


def test_a_run_with_no_context_begins_a_trace_and_a_preview_leaves_no_span(local, app, exporting):
    finish = exporting()
    app.register({"a": None})
    run = app.run(app.start())
    for is_dry in (True, False):
        app.post(f"/runs/{run['id']}/cancel", {"dryRun": is_dry}).expect(200)
    attempt, root = finish()
    assert (run["traceparent"], root.parent_id) == (f"00-{root.trace_id}-{root.id}-01", "")
    assert [span.attributes["foliot.outcome"] for span in (attempt, root)] == [
        "abandoned",
        "cancelled",
    ]


@pytest.mark.parametrize(
    ("flags", "sampler", "count"),
    [("00", "parentbased_always_on", 0), ("00", "always_on", 2), ("01", "always_off", 0)],
)
def test_the_sampler_decides_for_the_whole_run(local, app, exporting, flags, sampler, count):
    finish = exporting(OTEL_TRACES_SAMPLER=sampler)
    app.register({"a": None})
    start(app, GIVEN[:-2] + flags)
    assert local.pushed("a")["traceparent"].endswith("-01" if count else "-00")
    local.complete("a")
    assert len(finish()) == count


@pytest.mark.parametrize(
    ("name", "value", "warning"),
    [
        ("OTEL_SDK_DISABLED", "true", ""),
        ("OTEL_TRACES_EXPORTER", "none", ""),
        ("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc", "speaks only http/protobuf"),
        ("OTEL_BSP_MAX_QUEUE_SIZE", "0", "variable is at fault"),
    ],
)
def test_what_turns_it_off(app, exporting, caplog, name, value, warning):
    exporting(**{name: value})
    app.register({"a": None})
    assert app.run(app.start())["traceparent"] is None
    assert warning in caplog.text


def test_a_missing_extra_is_a_warning(exporting, caplog, monkeypatch):
    monkeypatch.setitem(sys.modules, "foliot.monitoring.tracing.exporting", None)
    exporting()
    assert "install the otel extra" in caplog.text


def test_a_header_that_cannot_be_read_is_not_logged(exporting, caplog):
    exporting(OTEL_EXPORTER_OTLP_HEADERS="Authorization: hunter2")
    assert "not name=value" in caplog.text
    assert "hunter2" not in caplog.text


def test_a_real_server_exports_and_a_silent_collector_holds_nothing_up(
    tmp_path, sqlite, handler, collector
):
    otel = {"OTEL_EXPORTER_OTLP_HEADERS": "x-key=1", "OTEL_EXPORTER_OTLP_TIMEOUT": "600"}
    with Server(tmp_path, sqlite | collector.environ | otel, "--workers", 1) as server:
        app = server.new_app("shop", handler.url)
        app.register({"a": None})
        collector.answering.clear()
        app.ended(start(app)["id"])
        attempt, _ = collector.wait_for(2)
        [push] = handler.received
        assert push.headers["traceparent"] == push.task["traceparent"]
        assert (push.task["traceparent"], collector.headers["x-key"]) == (
            f"00-{TRACE}-{attempt.id}-01",
            "1",
        )
        assert {app.ended(app.start())["status"] for _ in range(20)} == {"completed"}
        server.process.signal(signal.SIGTERM)
        assert server.process.wait_for_exit() == 0
    assert "Traceback" not in server.process.log
