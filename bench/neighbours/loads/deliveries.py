"""Webhooks that are costly to parse."""

import asyncio

from bench.foliot_server import SECRET, signature
from bench.neighbours.answers import compact
from bench.neighbours.runs import completed, expect_value

_TRIGGER = {
    "type": "webhook",
    "auth": {"mode": "hmac", "header": "X-Signature", "secret_from": "BENCH_SECRET"},
    "params_map": {"lines": "body.lines"},
}


def large_bodies(stage, count):
    """COUNT signed deliveries at once, each 950 KB of small JSON values."""
    # From a file: at an address under /hooks, a workspace is refused past its share of deliveries.
    workflow = {"id": "flow", "trigger": _TRIGGER, "steps": {"quick": None}}
    (stage.server.folder / "flow.yaml").write_bytes(compact(workflow))
    stage.server.stop()
    stage.server.start("flow.yaml", "--handler-url", stage.handler_url, BENCH_SECRET=SECRET)
    app = stage.api.app("default")
    app.get("/health").expect(200)
    lines = [{"n": number % 10, "t": [1]} for number in range(59_375)]
    body = compact({"lines": lines})
    headers = {"X-Signature": signature(body)}

    async def deliver_all():
        sending = (stage.post_alone("/flow", body, headers) for _ in range(count))
        return await asyncio.gather(*sending)

    with stage.measured():
        run_ids = {answer.expect(202)["run_id"] for answer in asyncio.run(deliver_all())}
        stage.wait_until_idle(app)
    assert len(run_ids) == count
    for run_id in run_ids:
        expect_value(app, completed(app, run_id), "params", {"lines": lines})
