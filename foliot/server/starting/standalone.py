"""gunicorn as `foliot serve` runs it: it reads no file, argument or variable of its own."""

from typing import Any

from gunicorn.app.base import BaseApplication

from foliot.server.loading import load_app
from foliot.server.master import gunicorn_options
from foliot.settings import Settings


class Standalone(BaseApplication):  # type: ignore[misc]
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        super().__init__(prog="foliot")

    def load_config(self) -> None:
        for name, value in gunicorn_options(self._settings, from_environ=False).items():
            self.cfg.set(name, value)

    def load(self) -> Any:
        return load_app()
