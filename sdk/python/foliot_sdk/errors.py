"""What a call to the API can raise."""

from collections.abc import Mapping

UNEXPECTED_REPLY = "unexpected_reply"


class FoliotError(Exception):
    """Raised as it is for a setting that cannot work."""


class Unreachable(FoliotError):
    """No reply came. Unless the connection itself failed, the request may have taken effect."""


class ApiError(FoliotError):
    """The server refused. `code` is stable; `message` gives cause and remedy."""

    def __init__(
        self, status: int, code: str, message: str, fields: Mapping[str, list[str]] | None = None
    ) -> None:
        super().__init__(status, code, message, fields)
        self.status = status
        self.code = code
        self.message = message
        self.fields = dict(fields or {})

    def __str__(self) -> str:
        return f"{self.message} ({self.status} {self.code})"


class Invalid(ApiError):
    """400. `fields` has the problems of each member."""


class Unauthenticated(ApiError):
    """401."""


class Forbidden(ApiError):
    """403."""


class NotFound(ApiError):
    """404."""


class MethodNotAllowed(ApiError):
    """405."""


class RequestTimeout(ApiError):
    """408."""


class Conflict(ApiError):
    """409."""


class TooLarge(ApiError):
    """413."""


class TooManyRequests(ApiError):
    """429."""


class ServerError(ApiError):
    """Any 5xx."""


class Unavailable(ServerError):
    """503."""


_BY_STATUS = {
    400: Invalid,
    401: Unauthenticated,
    403: Forbidden,
    404: NotFound,
    405: MethodNotAllowed,
    408: RequestTimeout,
    409: Conflict,
    413: TooLarge,
    429: TooManyRequests,
    503: Unavailable,
}


def is_passing(error: FoliotError) -> bool:
    """Whether it says nothing against the request. A proxy may answer 404 for an absent server."""
    if isinstance(error, ApiError) and error.code == UNEXPECTED_REPLY:
        return True
    return isinstance(error, Unreachable | RequestTimeout | TooManyRequests | ServerError)


def error_class(status: int) -> type[ApiError]:
    return _BY_STATUS.get(status, ServerError if status >= 500 else ApiError)
