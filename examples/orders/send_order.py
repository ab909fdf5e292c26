"""Plays Stripe: sends a new paid order to the running example, and shows its run."""

import json
import os
import secrets
import shlex
import subprocess
import sys
from pathlib import Path
from typing import Any

import click

WORKFLOW = Path(__file__).resolve().with_name("workflow.yaml")
FOLIOT = [sys.executable, "-m", "foliot"]
# With no address or token, the commands find `make run` through its instance folder.
ENVIRON = {
    name: value
    for name, value in os.environ.items()
    if not name.startswith("FOLIOT_") or name == "FOLIOT_INSTANCE_DIR"
}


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


def foliot(*arguments: str, **options: Any) -> "subprocess.CompletedProcess[str]":
    return subprocess.run([*FOLIOT, *arguments], env=ENVIRON, text=True, **options)


def send_order(total: int = 4200, country: str = "DE") -> str:
    """Returns the id of its run."""
    order = json.dumps(paid_checkout(total, country))
    sent = foliot("send", str(WORKFLOW), "-", input=order, capture_output=True)
    if sent.returncode:
        sys.exit(f"{(sent.stderr or sent.stdout).strip()}\nIs `make run` still running?")
    return str(json.loads(sent.stdout.partition(" ")[2])["run_id"])


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--total", default=4200, help="In cents. Over 100000 it needs approval.")
@click.option("--country", default="DE", help="Shipping fails outside DE, FR, GB and US.")
def main(total: int, country: str) -> None:
    run_id = send_order(total, country)
    click.echo(f"A signed order of {total / 100:,.2f} for {country} started run {run_id}\n")
    watched = foliot("runs", "watch", run_id, "--timeout", "2s", "--json", capture_output=True)
    foliot("runs", "show", run_id)
    if watched.stdout and json.loads(watched.stdout)["steps"]["approve"]["status"] == "waiting":
        folder = Path(ENVIRON.get("FOLIOT_INSTANCE_DIR") or "instance").resolve()
        signal = shlex.join([*FOLIOT, "runs", "signal", run_id, "approved"])
        click.echo("\nTo approve it (or end with 'rejected' instead):")
        click.echo(f"  FOLIOT_INSTANCE_DIR={shlex.quote(str(folder))} {signal}")


if __name__ == "__main__":
    main()
