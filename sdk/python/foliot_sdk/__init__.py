"""Write a workflow's steps as Python functions, and call Foliot's API."""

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
from foliot_sdk.serving.worker import Worker
from foliot_sdk.steps import Steps
from foliot_sdk.task import Defer, Fail, Retry, Task

__version__ = "0.1.0"

__all__ = [
    "ApiError",
    "AsyncClient",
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
