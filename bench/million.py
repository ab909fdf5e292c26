"""Throughput, and the cost of each list, filter, count and health call, at 1,000,000 runs."""

import os
import random
import time
from functools import partial
from statistics import median

from bench.cluster import on_chosen_database
from bench.foliot_server import deliver, from_senders, runs_per_second, wait_until_done
from bench.report import compare, interleaved, judge, show
from bench.seeding import event_id_of, key_of, multiply, new_site
from foliot.common.clock import DAY, MINUTE, format_time, system_clock

MANY = int(os.environ.get("BENCH_STORED_RUNS", 1_000_000))
FEW = 10_000

# Both databases span the same days, which are just within the default retention.
_RUN_DAYS, _DELIVERY_DAYS = 29.9, 6.9
_THREE_STEPS_SHARE = 0.25
_APP_SHARES = {"shop": 0.4} | {f"team{n}": 0.35 / 8 for n in range(8)}
_WORKFLOW_SHARES = {"order": 0.7, "invoice": 0.2, "report": 0.1}
_STATUS_SHARES = {"completed": 0.97, "failed": 0.02, "cancelled": 0.01}
_STEPS = {
    "order": ["reserve", "charge", "ship"],
    "invoice": ["draft", "send"],
    "report": ["build"],
    "audit": ["inspect"],
}
_OPEN_RUNS = 200
_PAGE = 25
"""Few enough that a filter with many matches fills its page in both databases."""
_REPEATS = 7

_RUN_FILTERS = [
    "",
    "status=completed",
    "status=failed",
    "status=running,cancelled",
    "workflow=invoice",
    "workflow=order&status=failed",
    "key={key}",
    "idempotencyKey={event_id}",
    "label=customer:{key}",
    "label=plan:free",
    "label=plan:free&label=customer:{key}",
    "label=plan:free&status=running",
    "step=ship",
    "errorClass=handler_error",
    "errorContains=out+of+stock",
    "stuck=true",
    "stuck=false",
    "waitingFor=worker",
    "waitingFor=dependencies",
    "createdBefore={weeks_ago}",
    "createdAfter={weeks_ago}&createdBefore={days_ago}",
    "endedAfter={days_ago}",
    "endedBefore={weeks_ago}",
    "endedAfter={weeks_ago}&endedBefore={days_ago}",
    # Each of these has one match or none, so the search cannot stop early.
    "endedAfter={later}",
    "workflow=audit",
    "workflow=audit&status=failed",
    "step=inspect",
    "errorClass=timeout",
    "errorContains=ledger",
]
_DELIVERY_FILTERS = [
    "",
    "workflow=invoice",
    "outcome=accepted",
    "runId={run_id}",
    "eventId={last_event_id}",
    "workflow=audit",
    "outcome=rejected",
    "workflow=order&outcome=ignored",
]
CALLS = [
    *(f"{runs}?{wanted}" for runs in ("/apps/shop/runs", "/runs") for wanted in _RUN_FILTERS),
    *(
        f"{log}?{wanted}"
        for log in ("/apps/shop/deliveries", "/deliveries")
        for wanted in _DELIVERY_FILTERS
    ),
    "a follow-up for {key}",
    "/runs/counts?intervalSeconds=300&intervals=12",
    "/runs/counts",
    "/runs/counts?appId=shop",
    "/runs/counts?intervalSeconds=43200&intervals=60",
    "/apps/shop/runs/{run_id}",
    "/apps/shop/runs/{run_id}/history",
    "/apps/shop/workflows",
    "/apps/shop/health",
    "/apps/team0/health",
    "/apps",
    "/health",
]


def register(app, workflow):
    """Returns a function that starts a run of it, by a delivery."""
    names = _STEPS[workflow]
    steps = {
        name: {"dispatch": "pull", "depends_on": names[:place][-1:]}
        for place, name in enumerate(names)
    }
    trigger = {
        "type": "webhook",
        "auth": {"mode": "none"},
        "dedup": {"id_from": "body.id"},
        "params_map": {"customer": "body.customer", "order": "body.order", "plan": "body.plan"},
        "follow_ups": {
            "filter": {"path": "body.type", "value": "left"},
            "match": {"customer": "body.customer", "plan": "body.plan"},
            "cancel": True,
        },
    }
    keys = {
        "key": "params.customer",
        "labels": {"customer": "params.customer", "plan": "params.plan"},
    }
    path = app.register(steps, workflow, trigger=trigger, **keys)["triggerPath"]

    def start():
        event = {"id": f"evt_{random.getrandbits(36):09x}", "customer": "first", "order": "x" * 200}
        return app.deliver(path, event | {"plan": "free"}).expect(202)["run_id"]

    return start


def end_as(status, app, workflow, run_id, message="out of stock"):
    """Works through the run, and gives its last step this end."""
    for _ in _STEPS[workflow][:-1]:
        app.answer(*app.claim(workflow=workflow), output={"ok": True}).expect(200)
    [last] = app.claim(workflow=workflow)
    if status == "completed":
        app.answer(last, output={"ok": True}).expect(200)
    elif status == "failed":
        app.answer(last, "fail", error={"message": message, "retryable": False}).expect(200)
    else:
        app.post(f"/runs/{run_id}/cancel").expect(200)
    return run_id


def make_originals(server):
    """Returns each finished run's share of the copies, and a run that is still open."""
    [three_steps] = from_senders(server, 1, deliver)
    wait_until_done(server.app("default"), "three")
    shares = {}
    for app_id, app_share in _APP_SHARES.items():
        app = server.new_app(app_id, server.handler_url)
        for workflow, workflow_share in _WORKFLOW_SHARES.items():
            start = register(app, workflow)
            for status, status_share in _STATUS_SHARES.items():
                run_id = end_as(status, app, workflow, start())
                shares[run_id] = app_share * workflow_share * status_share
    shop = server.app("shop")
    end_as("failed", shop, "audit", register(shop, "audit")(), "the ledger is closed")
    return shares | {three_steps: _THREE_STEPS_SHARE}, register(shop, "order")()


def fill(site, count):
    """Returns the values that the calls need. The first copy is of a completed order of `shop`."""
    with site.serving() as server:
        shares, open_run = make_originals(server)
    now, dice = system_clock(), random.Random(count)
    times = sorted(now - MINUTE - int(dice.random() * _RUN_DAYS * DAY) for _ in range(count))
    originals = [next(iter(shares)), *dice.choices([*shares], [*shares.values()], k=count - 1)]
    waiting = [(open_run, now - MINUTE * (_OPEN_RUNS - n)) for n in range(_OPEN_RUNS)]
    copies = [*zip(originals, times, strict=True), *waiting]
    multiply(site, copies, deliveries_after=now - int(_DELIVERY_DAYS * DAY))
    return {
        "key": key_of(0),
        "event_id": event_id_of(0),
        "last_event_id": event_id_of(count),
        "run_id": originals[0],
        "weeks_ago": format_time(now - 20 * DAY),
        "days_ago": format_time(now - 10 * DAY),
        "later": format_time(now),
    }


def address(call, values):
    is_list = call.partition("?")[0].endswith(("/runs", "/deliveries"))
    return call.format(**values) + (f"&limit={_PAGE}" if is_list else "")


def follow_up(server, customer):
    """It has to look through this customer's runs, and finds that all have ended."""
    return server.deliver(
        "/hooks/shop/order", {"type": "left", "customer": customer, "plan": "free"}
    )


def milliseconds(server, path):
    times = []
    for _ in range(_REPEATS):
        started = time.perf_counter()
        answer = server.get(path) if path.startswith("/") else follow_up(server, path.split()[-1])
        times.append((time.perf_counter() - started) * 1000)
        answer.expect(200)
    return median(times)


def compare_calls(servers, values):
    """Both have a name for each database, the large one first."""
    many, few = servers
    for call in CALLS:
        results = interleaved(
            {
                name: partial(milliseconds, server, address(call, values[name]))
                for name, server in servers.items()
            }
        )
        costs = ", ".join(
            f"{median(times):.1f} ms ({min(times):.1f} to {max(times):.1f})"
            for times in results.values()
        )
        ratio = median(results[many]) / median(results[few])
        judge(f"{call.rstrip('?')}: {costs}", ratio, at_most=3)


def measure(cluster):
    many, few = f"{MANY:,} stored", f"{FEW:,} stored"
    with new_site(cluster) as large, new_site(cluster) as small, new_site(cluster) as bare:
        started = time.perf_counter()
        values = {many: fill(large, MANY), few: fill(small, FEW)}
        print(f"  seeded in {time.perf_counter() - started:.0f} s", flush=True)
        with large.serving() as full:
            with small.serving() as lighter:
                print(f"  each call with {many}, with {few}, and the ratio:")
                compare_calls({many: full, few: lighter}, values)
            with bare.serving() as empty:
                for server in (empty, full):
                    runs_per_second(server, 300)
                results = interleaved(
                    {
                        many: lambda: runs_per_second(full, 3000),
                        "empty": lambda: runs_per_second(empty, 3000),
                    }
                )
    show(results, "runs/s")
    compare(results, many, "empty", at_least=0.8)


def main():
    on_chosen_database(measure)
