"""Plays Stripe: sends a new paid order to the running example, and follows its run."""

import json
import os
import secrets
import shlex
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
import urllib3

APP = "orders"
WORKFLOW = Path(__file__).resolve().with_name("workflow.yaml")
FOLIOT = [sys.executable, "-m", "foliot"]
# The example listens on loopback only. Set the variable to take real deliveries.
STRIPE_SECRET = {
    "STRIPE_WEBHOOK_SECRET": os.environ.get("STRIPE_WEBHOOK_SECRET") or "whsec_orders_example"
}
PATIENCE_SECONDS = 30


@dataclass
class Api:
    url: str
    token: str

    def call(self, method: str, path: str, body: Any = None) -> Any:
        headers = {"Authorization": f"Bearer {self.token}"}
        try:
            reply = urllib3.request(
                method, self.address(path), json=body, headers=headers, retries=False, timeout=30
            )
        except urllib3.exceptions.HTTPError:
            sys.exit(f"Error: no reply from {self.url}. Is `make run` still running?")
        if reply.status >= 400:
            sys.exit(f"Error: {method} {path} got {reply.status}: {reply.data.decode()}")
        return reply.json()

    def curl(self, method: str, path: str) -> str:
        header = f"Authorization: Bearer {self.token}"
        return shlex.join(["curl", "-X", method, "-H", header, self.address(path)])

    def address(self, path: str) -> str:
        return f"{self.url.rstrip('/')}/apps/{APP}{path}"


def paid_checkout(total: int, country: str) -> dict[str, Any]:
    """The event's id is new each time: one that Foliot has seen would start no run."""
    return {
        "id": f"evt_{secrets.token_hex(12)}",
        "type": "checkout.session.completed",
        "data": {
            "object": {
                "id": f"cs_{secrets.token_hex(6)}",
                "amount_total": total,
                "currency": "eur",
                "customer_details": {"address": {"country": country}},
            }
        },
    }


def send_order(api: Api, total: int = 4200, country: str = "DE") -> None:
    sent = subprocess.run(
        [*FOLIOT, "send", WORKFLOW, "-", "--url", api.url],
        input=json.dumps(paid_checkout(total, country)),
        env=os.environ | STRIPE_SECRET,
        capture_output=True,
        text=True,
    )
    if sent.returncode:
        sys.exit((sent.stderr or f"Error: the delivery got {sent.stdout}").strip())
    run_id = json.loads(sent.stdout.partition(" ")[2])["run_id"]
    click.echo(f"A signed order of {total / 100:,.2f} for {country} started run {run_id}")
    follow(api, f"/runs/{run_id}")


def follow(api: Api, run_path: str) -> None:
    shown = set()
    give_up_at = time.monotonic() + PATIENCE_SECONDS
    while time.monotonic() < give_up_at:
        run = api.call("GET", f"{run_path}?waitSeconds=0.25")
        for name, step in run["steps"].items():
            if name not in shown and (outcome := outcome_of(step)):
                shown.add(name)
                click.echo(f"  {name:8} {step['status']:10} {outcome}")
        if run["status"] != "running":
            click.echo(f"The run is {run['status']}.")
            return
        if (run["steps"]["approve"]["waiting"] or {}).get("reason") == "signal":
            click.echo("The run waits for approval. To give it (or end with /rejected instead):")
            click.echo(f"  {api.curl('POST', f'{run_path}/signals/approved')}")
            break
    click.echo(f"To see where the run stands:\n  {api.curl('GET', run_path)}")


def outcome_of(step: dict[str, Any]) -> str | None:
    match step["status"]:
        case "completed":
            return json.dumps(step["output"])
        case "failed":
            return str(step["error"]["message"])
        case "skipped":
            return str(step["skipped"]["reason"])
    return None


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--total", default=4200, help="In cents. Over 100000 it needs approval.")
@click.option("--country", default="DE", help="Shipping fails outside DE, FR, GB and US.")
@click.option("--url", envvar="FOLIOT_URL", show_envvar=True, default="http://127.0.0.1:8080")
@click.option("--token", envvar="FOLIOT_TOKEN", show_envvar=True, required=True)
def main(total: int, country: str, url: str, token: str) -> None:
    send_order(Api(url, token), total, country)


if __name__ == "__main__":
    main()
