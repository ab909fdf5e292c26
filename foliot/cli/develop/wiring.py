"""The secrets that `foliot dev` makes up, and how other terminals learn of them."""

import base64
import dataclasses
import fcntl
import hmac
import json
import os
from collections.abc import Mapping
from pathlib import Path

from foliot.cli.instance import DEV_FILE, DEV_LOCK_FILE, DevServer
from foliot.errors import StartupError


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


class Wiring:
    """Holds the instance folder for as long as it is open."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / DEV_FILE
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._lock = open(folder / DEV_LOCK_FILE, "a+b", 0, opener=_private)  # noqa: SIM115
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise StartupError(f"another foliot dev is using {folder}. Stop it first.") from None
        except OSError as error:
            raise StartupError(f"cannot use the instance folder {folder}: {error}") from None
        self._file.unlink(missing_ok=True)
        if self._lock.tell() == 0:
            self._lock.write(os.urandom(32))
        self._key = (folder / DEV_LOCK_FILE).read_bytes()

    def secret_for(self, name: str) -> str:
        """The same at every start, in a form that every built-in auth mode takes."""
        return "whsec_" + base64.b64encode(hmac.digest(self._key, name.encode(), "sha256")).decode()

    def announce(self, server: DevServer) -> None:
        draft = self._file.with_suffix(".new")
        with open(draft, "w", opener=_private) as file:
            json.dump(dataclasses.asdict(server), file)
        draft.replace(self._file)

    def write_handler_settings(self, settings: Mapping[str, str]) -> Path:
        """For a handler that the user starts. It is kept, so that either may be started first."""
        file = self._file.with_name("handler.env")
        with open(file, "w", opener=_private) as lines:
            lines.writelines(f"{name}={value}\n" for name, value in settings.items())
        return file

    def close(self) -> None:
        self._file.unlink(missing_ok=True)
        self._lock.close()
