"""One format for Foliot's lines and gunicorn's."""

import logging
from typing import Any

from foliot import logs
from foliot.settings import Settings


def apply_log_settings(settings: Settings, gunicorn_log: Any) -> None:
    logs.choose(settings.log_format, settings.log_level)
    for handler in gunicorn_log.error_log.handlers:
        # Syslog, and whatever --log-config sets up, keep the format that was asked for.
        if isinstance(handler, logging.StreamHandler) and hasattr(handler, "_gunicorn"):
            handler.setFormatter(logs.FORMATTER)
