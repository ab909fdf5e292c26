"""What a command can learn from the instance folder of a server on this machine."""

import fcntl
import json
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from foliot.common.environment import variable
from foliot.settings import Settings, is_loopback

DEFAULT_URL = f"http://{Settings.host}:{Settings.port}"
DEV_LOCK_FILE = "dev.key"
DEV_FILE = "dev.json"


@dataclass(frozen=True)
class DevServer:
    """What a running `foliot dev` tells the commands in other terminals."""

    url: str
    app: str
    secrets: dict[str, str] = field(repr=False)
    private_keys: dict[str, str] = field(default_factory=dict, repr=False)

    def answers_at(self, url: str) -> bool:
        return f"{url.replace('//localhost:', '//127.0.0.1:', 1)}/".startswith(f"{self.url}/")


def instance_folder(project: Path = Path()) -> Path:
    return Path(variable("FOLIOT_INSTANCE_DIR") or project / Settings.instance_dir)


def is_local(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    # URL parsers disagree about where a host begins after '@' or '\'.
    return not {"@", "\\"} & set(parts.netloc) and is_loopback(parts.hostname or "")


def generated_token(folder: Path) -> str | None:
    try:
        return (folder / "operator.token").read_text("utf-8-sig", "replace").strip() or None
    except OSError:
        return None


def running_dev(folder: Path) -> DevServer | None:
    """The lock tells a live `foliot dev` from the file that a killed one left."""
    try:
        with (folder / DEV_LOCK_FILE).open("rb") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return DevServer(**json.loads((folder / DEV_FILE).read_bytes()))
    except (OSError, ValueError, TypeError):
        pass
    return None
