"""Loading workflows from text, with the installed auth modes."""

import pytest

from foliot.extensions.registry import load_plugins
from foliot.workflows.loading.faults import InvalidWorkflow
from foliot.workflows.loading.loader import load_workflow

MODES = load_plugins().auth_modes

ORDERS = """\
id: fulfil-order
description: Café orders
params_schema: { type: object, required: [order_id, total] }
key: params.order_id
trigger:
  type: webhook
  path: /stripe
  auth: { mode: stripe, secret_from: STRIPE_WEBHOOK_SECRET }
  filter:
    all:
      - { path: body.type, value: [checkout.session.completed, 102, true] }
      - { header: X-Source, value: shop }
  dedup: { id_from: body.id, ttl_minutes: 5 }
  params_map: { order_id: body.data.object.id, total: body.data.object.amount_total }
steps:
  reserve:
    retry: { max_attempts: 5 }
  approve:
    depends_on: [reserve]
    when: { path: params.total, gt: 100000 }
    wait: { signal: approved, fail_on: [rejected], timeout_seconds: 86400 }
  cool-off:
    depends_on: [reserve]
    sleep: { until: steps.reserve.output.ready_at }
  ship:
    depends_on: [approve, cool-off]
    trigger_rule: none_failed
    dispatch: pull
    heartbeat_seconds: 10
  audit:
"""

NIGHTLY = """\
id: nightly
params_schema: { required: [region] }
schedule: { cron: 30 2 * * *, timezone: Europe/Berlin, params: { region: eu }, overlap: allow }
concurrency: { key: params.region, limit: 2, queue: latest }
steps:
  fetch:
    limit: { name: crm, concurrency: 4, per_second: 0.5 }
  bill:
    depends_on: fetch
    dispatch: pull
    for_each: steps.fetch.output.customers
    max_parallel: 50
    limit: { concurrency: 4, per_second: 0.5, name: crm }
  report:
    depends_on: bill
    for_each: steps.bill.output
    workflow:
      id: report
      params_map:
        bill: item
        to: item.email
  tell:
    depends_on: report
    signal:
      workflow: close-books
      key: params.region
      name: billed
      payload: steps.report.output
    retry: { max_attempts: 3 }
"""


def load(source, modes=MODES):
    return load_workflow(source.encode() if isinstance(source, str) else source, modes)


def refusal(source, modes=MODES):
    with pytest.raises(InvalidWorkflow) as caught:
        load(source, modes)
    return caught.value


def only_fault(source, modes=MODES):
    (line,) = str(refusal(source, modes)).splitlines()
    assert line.startswith("Invalid workflow: ")
    return line.removeprefix("Invalid workflow: ")


def with_steps(steps):
    return f"id: w\nsteps: {{ {steps} }}\n"


def with_trigger(more="", auth="{ mode: none }"):
    return f"id: w\nsteps: {{ a: }}\ntrigger:\n  type: webhook\n  auth: {auth}\n  {more}\n"
