"""What a step may raise, and what a call raises in it."""

import math


class Fail(Exception):
    """Fail the step for good: trying again would not help."""


class Retry(Exception):
    """Fail this attempt. The next waits at least `after` seconds, up to the `max_delay_ms`."""

    def __init__(self, message: str = "", *, after: float = 0) -> None:
        if not 0 <= after < math.inf:
            raise ValueError(f"after must be a number of seconds, not {after!r}")
        super().__init__(message)
        self.after = after


class Defer(Exception):
    """Leave the attempt open, for `Client.complete_task` or `fail_task` before its deadline."""


class CallFailed(Exception):
    """A call has failed for good. Unless this is caught, so does the step."""

    def __init__(self, name: str, n: int, error_class: str, message: str) -> None:
        super().__init__(name, n, error_class, message)
        self.name = name
        self.n = n
        self.error_class = error_class
        self.message = message

    def __str__(self) -> str:
        return f"call '{self.name}' #{self.n} failed: {self.message}"
