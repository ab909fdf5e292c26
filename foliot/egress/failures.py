"""The ways in which a push gets no answer."""


class PushError(Exception):
    """`str()` is fixed text for the run. `detail` describes our network: for the log only."""

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail


class Blocked(PushError):
    """The guard refused every address of the handler. Nothing was sent."""


class Unreachable(PushError):
    """No connection, or one that broke. The handler may have run all the same."""


class TimedOut(PushError):
    """The whole answer was not there by the deadline."""
