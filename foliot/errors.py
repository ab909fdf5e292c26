"""Failures that are meant for a person to read, as opposed to bugs."""

from collections.abc import Mapping


class StartupError(Exception):
    """A setting, file, plugin or database that stops a command. Shown without a traceback."""


class RequestError(Exception):
    """A request that cannot be met. `code` is stable; `message` gives cause and remedy."""

    status = 400
    code = "bad_request"

    def __init__(self, message: str, *, code: str | None = None) -> None:
        super().__init__(message)
        self.message = message
        self.code = code or self.code


class Invalid(RequestError):
    code = "invalid_input"

    def __init__(
        self, message: str, fields: Mapping[str, list[str]], *, code: str | None = None
    ) -> None:
        super().__init__(message, code=code)
        self.fields = fields

    @classmethod
    def field(cls, name: str, problem: str, *, code: str | None = None) -> "Invalid":
        return cls(f"{name}: {problem}", {name: [problem]}, code=code)


class Unauthenticated(RequestError):
    status = 401
    code = "unauthorized"


class Forbidden(RequestError):
    status = 403
    code = "forbidden"


class NotFound(RequestError):
    status = 404
    code = "not_found"


class Conflict(RequestError):
    status = 409
    code = "conflict"


class Unavailable(RequestError):
    """The database, or another service, is out of reach for now. Trying again may work."""

    status = 503
    code = "unavailable"
