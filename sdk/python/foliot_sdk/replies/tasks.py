"""Answers to tasks."""

from typing import NotRequired, TypedDict


class CompletionResult(TypedDict):
    taskId: str
    status: str
    error: NotRequired[str]
    message: NotRequired[str]
