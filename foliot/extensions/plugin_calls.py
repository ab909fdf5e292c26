"""Calls into a plugin so that a bug in it refuses, and its exception gives no secret away."""

import logging
import traceback
from collections.abc import Callable

from foliot.plugin import Refused

log = logging.getLogger(__name__)


def run_check(plugin: str, check: Callable[..., object], *arguments: object) -> None:
    """Return only if `check` passes. `plugin` reads like "auth mode 'github'"."""
    try:
        result = check(*arguments)
    except Refused:
        raise
    except Exception as error:
        raise Refused(report_failure(plugin, error)) from None
    # False, a message or a coroutine is a check that its author did not mean to pass.
    if result is not None and result is not True:
        got = "False" if result is False else f"a {type(result).__name__}"
        log.error("%s returned %s; a check passes with None, or raises Refused", plugin, got)
        raise Refused(f"{plugin} returned {got}")


def report_failure(plugin: str, error: Exception) -> str:
    """Log where a plugin failed, but not the exception's text, which may quote a secret."""
    places = [
        f"{frame.f_code.co_filename}:{line} in {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    summary = f"{plugin} failed with {type(error).__name__}"
    log.error("%s at %s", summary, " > ".join(places[1:] or places))
    return summary
