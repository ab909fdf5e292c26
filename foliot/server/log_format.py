"""One format for Foliot's lines and gunicorn's."""

import logging
from typing import Any

from gunicorn import glogging

from foliot.common import logs
from foliot.common.link_tokens import masked
from foliot.settings import Settings


def logger_class(settings: Settings) -> type[Any]:
    """gunicorn logs before it calls any hook, and sets its log up afresh on SIGHUP."""

    class Logger(glogging.Logger):  # type: ignore[misc]
        def __init__(self, cfg: Any) -> None:
            super().__init__(cfg)
            apply_log_settings(settings, self)

        def setup(self, cfg: Any) -> None:
            super().setup(cfg)
            _use_our_format(self)

    return Logger


def apply_log_settings(settings: Settings, gunicorn_log: Any) -> None:
    logs.choose(settings.log_format, settings.log_level)
    _use_our_format(gunicorn_log)


def _mask_links(record: logging.LogRecord) -> bool:
    record.msg, record.args = masked(record.getMessage()), None
    return True


def _use_our_format(gunicorn_log: Any) -> None:
    gunicorn_log.access_log.addFilter(_mask_links)
    for handler in gunicorn_log.error_log.handlers:
        # Syslog, and whatever --log-config sets up, keep the format that was asked for.
        if isinstance(handler, logging.StreamHandler) and hasattr(handler, "_gunicorn"):
            handler.setFormatter(logs.FORMATTER)
