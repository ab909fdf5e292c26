"""When a failed attempt, of a step or of a call, is tried again."""

from foliot.common.link_tokens import masked
from foliot.workflows.model.workflow import Retry

KEPT_BYTES = 2048
"""Of an error's message, and of the reply that it came in."""

_JITTER = 0.1


def retry_delay(retry: Retry, attempts: int, chance: float, asked_for_ms: int = 0) -> int:
    """`chance` is from 0 to 1."""
    doublings = min(attempts - 1, 64) if retry.backoff == "exponential" else 0
    backoff = min(retry.base_delay_ms << doublings, retry.max_delay_ms)
    return max(round(backoff * (1 + _JITTER * chance)), min(asked_for_ms, retry.max_delay_ms))


def chance_of(token: str) -> float:
    """An attempt's token is random already."""
    return int(token[:4], 16) / 0xFFFF


def shortened(message: str) -> str:
    """An error as it is kept. It may be searched, and posted in an alert, so it holds no link."""
    return masked(message[: 2 * KEPT_BYTES]).encode()[:KEPT_BYTES].decode(errors="ignore")
