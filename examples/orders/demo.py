"""`make run`: `foliot dev` on this folder, with a first order sent for you."""

import os
import sys
from pathlib import Path

from send_order import WORKFLOW, Example

from foliot.cli.develop.server import PortInUse
from foliot.cli.develop.session import develop
from foliot.errors import StartupError
from foliot.settings import Settings

INSTANCE = Path(os.environ.get("FOLIOT_INSTANCE_DIR") or "instance")


def send_first_order(url: str) -> None:
    example = Example(url, INSTANCE.resolve())
    print(
        f"""Send another order, from another terminal:
  {example.typed(sys.executable, str(WORKFLOW.with_name("send_order.py")))}
Add --total 250000 for one that waits for approval, or --country AQ for one that is refunded.

Serving until Ctrl-C.
""",
        flush=True,
    )
    example.send_order()


def main() -> None:
    try:
        port = Settings.from_environ({"FOLIOT_PORT": os.environ.get("FOLIOT_PORT", "")}).port
        folder = Path(os.path.relpath(WORKFLOW.parent))
        develop(folder, INSTANCE, port=port, app="orders", when_ready=send_first_order)
    except PortInUse:
        sys.exit(
            f"Error: port {port} is already in use. Stop what is using it, or choose another: "
            f"FOLIOT_PORT={port + 1} make run"
        )
    except StartupError as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    main()
