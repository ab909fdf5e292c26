"""How a client command ends. Scripts depend on these numbers."""

from enum import IntEnum

import click

from foliot.cli.terminal import escaped_lines
from foliot_sdk import ApiError, FoliotError
from foliot_sdk.errors import is_passing


class Exit(IntEnum):
    REFUSED = 1
    USAGE = 2
    UNAVAILABLE = 3
    NOT_ALLOWED = 4
    NOT_FOUND = 5
    CONFLICT = 6
    WORK_FAILED = 7
    TIMED_OUT = 8
    INTERRUPTED = 130


_BY_STATUS = {
    401: Exit.NOT_ALLOWED,
    403: Exit.NOT_ALLOWED,
    404: Exit.NOT_FOUND,
    409: Exit.CONFLICT,
}


class Stop(click.ClickException):
    def __init__(self, message: str, code: Exit) -> None:
        super().__init__(escaped_lines(message))
        self.exit_code = int(code)  # type: ignore[misc]  # click reads it from the instance.


def code_for(error: FoliotError) -> Exit:
    if not isinstance(error, ApiError) or is_passing(error):
        return Exit.UNAVAILABLE
    return _BY_STATUS.get(error.status, Exit.REFUSED)


def message_of(error: FoliotError) -> str:
    return error.message if isinstance(error, ApiError) else str(error)
