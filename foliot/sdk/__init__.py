"""Write a workflow's steps as Python functions, and call Foliot's API."""

from foliot.sdk.client import Client
from foliot.sdk.errors import (
    ApiError,
    Conflict,
    FoliotError,
    Forbidden,
    Invalid,
    MethodNotAllowed,
    NotFound,
    RequestTimeout,
    ServerError,
    TooLarge,
    TooManyRequests,
    Unauthenticated,
    Unavailable,
    Unreachable,
)
from foliot.sdk.steps import Steps
from foliot.sdk.task import Defer, Fail, Retry, Task
from foliot.sdk.worker import Worker

__all__ = [
    "ApiError",
    "Client",
    "Conflict",
    "Defer",
    "Fail",
    "FoliotError",
    "Forbidden",
    "Invalid",
    "MethodNotAllowed",
    "NotFound",
    "RequestTimeout",
    "Retry",
    "ServerError",
    "Steps",
    "Task",
    "TooLarge",
    "TooManyRequests",
    "Unauthenticated",
    "Unavailable",
    "Unreachable",
    "Worker",
]
