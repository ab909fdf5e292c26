"""Write a workflow's steps as Python functions, and call Foliot's API."""

from foliot_sdk.calls.asks import RetryPolicy
from foliot_sdk.calls.current import Call, current_call
from foliot_sdk.client.clients import AsyncClient, Client
from foliot_sdk.errors import (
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
from foliot_sdk.exceptions import CallFailed, Defer, Fail, Retry
from foliot_sdk.serving.worker import Worker
from foliot_sdk.steps import Steps
from foliot_sdk.task import AsyncTask, Task

__version__ = "0.2.0"

__all__ = [
    "ApiError",
    "AsyncClient",
    "AsyncTask",
    "Call",
    "CallFailed",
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
    "RetryPolicy",
    "ServerError",
    "Steps",
    "Task",
    "TooLarge",
    "TooManyRequests",
    "Unauthenticated",
    "Unavailable",
    "Unreachable",
    "Worker",
    "current_call",
]
