"""Plays Stripe: sends a new paid order to the running example, and shows its run."""

import json
import os
import secrets
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

WORKFLOW = Path(__file__).resolve().with_name("workflow.yaml")
FOLIOT = [sys.executable, "-m", "foliot"]
PATIENCE_SECONDS = 30


def paid_checkout(total: int, country: str) -> dict[str, Any]:
    """The checkout's id is new each time: one that Foliot has seen would start no run."""
    return {
        "id": f"evt_{secrets.token_hex(12)}",
        "type": "checkout.session.completed",
        "data": {
            "object": {
                "id": f"cs_{secrets.token_hex(6)}",
                "payment_status": "paid",
                "amount_total": total,
                "currency": "eur",
                "customer_details": {"address": {"country": country}},
            }
        },
    }


@dataclass
class Example:
    url: str
    instance: Path
    """Where the `foliot` commands find the example's token and secrets."""

    def send_order(self, total: int = 4200, country: str = "DE") -> str:
        """Returns the id of its run."""
        order = json.dumps(paid_checkout(total, country))
        sent = self.foliot("send", str(WORKFLOW), "-", input=order, capture_output=True)
        if sent.returncode:
            sys.exit(f"{(sent.stderr or sent.stdout).strip()}\nIs `make run` still running?")
        return str(json.loads(sent.stdout.partition(" ")[2])["run_id"])

    def awaited_signals(self, run_id: str) -> list[str]:
        """Returns once the run has ended, or waits for one."""
        watch = ("runs", "watch", run_id, "--json", "--timeout", "1s")
        for _ in range(PATIENCE_SECONDS):
            watched = self.foliot(*watch, capture_output=True)
            run = json.loads(watched.stdout or sys.exit(watched.stderr))
            waits = [step["waiting"] or {} for step in run["steps"].values()]
            signals = [name for wait in waits for name in wait.get("signals", [])]
            if signals or run["status"] != "running":
                return signals
        return []

    def foliot(self, *arguments: str, **options: Any) -> "subprocess.CompletedProcess[str]":
        environ = {k: v for k, v in os.environ.items() if not k.startswith("FOLIOT_")}
        command = [*FOLIOT, *arguments]
        return subprocess.run(command, env=environ | self._settings(), text=True, **options)

    def typed(self, *command: str) -> str:
        """For a person to paste into any shell."""
        settings = (f"{name}={shlex.quote(value)}" for name, value in self._settings().items())
        return " ".join([*settings, shlex.join(command)])

    def _settings(self) -> dict[str, str]:
        return {"FOLIOT_URL": self.url, "FOLIOT_INSTANCE_DIR": str(self.instance)}


@click.command(help=__doc__, context_settings={"show_default": True})
@click.option("--total", default=4200, help="In cents. Over 100000 it needs approval.")
@click.option("--country", default="DE", help="Shipping fails outside DE, FR, GB and US.")
@click.option("--url", envvar="FOLIOT_URL", show_envvar=True, default="http://127.0.0.1:8080")
@click.option("--instance", envvar="FOLIOT_INSTANCE_DIR", show_envvar=True, default="instance")
def main(total: int, country: str, url: str, instance: str) -> None:
    example = Example(url, Path(instance).resolve())
    run_id = example.send_order(total, country)
    click.echo(f"A signed order of {total / 100:,.2f} for {country} started run {run_id}\n")
    signals = example.awaited_signals(run_id)
    example.foliot("runs", "show", run_id)
    for name in signals:
        click.echo(f"\nTo send the signal {name}:")
        click.echo(f"  {example.typed(*FOLIOT, 'runs', 'signal', run_id, name)}")


if __name__ == "__main__":
    main()
