"""`make run`: starts Foliot and the shop's handler, sends one order, and keeps serving."""

import logging
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Iterable
from pathlib import Path

import click
from handler import create_app
from send_order import APP, FOLIOT, STRIPE_SECRET, WORKFLOW, Api, send_order
from werkzeug.serving import make_server

INSTANCE = Path(os.environ.get("FOLIOT_INSTANCE_DIR") or "instance")
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def start_foliot(handler_url: str) -> "subprocess.Popen[str]":
    # Settings that are meant for a real server, above all its database, must not reach this one.
    environ = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("FOLIOT_") or name in ("FOLIOT_PORT", "FOLIOT_INSTANCE_DIR")
    }
    return subprocess.Popen(
        [*FOLIOT, "serve", WORKFLOW, "--app", APP, "--handler-url", handler_url],
        env=environ | STRIPE_SECRET | {"FOLIOT_HANDLER_ALLOW_CIDRS": "127.0.0.1/32"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )


def wait_for_address(log: Iterable[str]) -> str:
    for line in log:
        if listening := re.search(r"Foliot is listening on (\S+)", line):
            return listening[1]
        if "already in use" in line:
            port = os.environ.get("FOLIOT_PORT") or "8080"
            sys.exit(
                f"Error: port {port} is already in use. Stop what is using it, or choose another: "
                f"FOLIOT_PORT={int(port) + 1} make run"
            )
        sys.stderr.write(line)
    sys.exit(1)


def start_handler(listener: socket.socket, signing_secret: str) -> None:
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    app = create_app(signing_secret)
    server = make_server("127.0.0.1", 0, app, threaded=True, fd=listener.fileno())
    threading.Thread(target=server.serve_forever, daemon=True).start()


def show_next_steps(api: Api) -> None:
    script = shlex.join([sys.executable, str(WORKFLOW.with_name("send_order.py"))])
    click.echo(f"""
Address:         {api.url}
Operator token:  {api.token}

Send another order, from another terminal:
  FOLIOT_URL={api.url} FOLIOT_TOKEN={shlex.quote(api.token)} {script}
Add --total 250000 for one that waits for approval, or --country AQ for one that is refunded.

List the runs:
  {api.curl("GET", "/runs")}

Serving until Ctrl-C.""")


def main() -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, lambda *_: sys.exit(0))
    # Bound first: Foliot needs the handler's address, and the handler needs Foliot's secret.
    listener = socket.create_server(("127.0.0.1", 0))
    foliot = start_foliot(f"http://127.0.0.1:{listener.getsockname()[1]}/tasks")
    try:
        assert foliot.stderr
        url = wait_for_address(foliot.stderr)
        api = Api(url, (INSTANCE / "operator.token").read_text("utf-8-sig").strip())
        revealed = api.call("POST", "/signing-secret/reveal", {"reason": "the example's handler"})
        start_handler(listener, revealed["signingSecret"])
        send_order(api)
        show_next_steps(api)
        sys.stderr.writelines(foliot.stderr)
        sys.exit("Error: Foliot has stopped.")
    finally:
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        foliot.terminate()
        foliot.communicate()


if __name__ == "__main__":
    main()
