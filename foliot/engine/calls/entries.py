"""The `calls` of an answer, as a handler or a worker writes them."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import UNSET, Meta, UnsetType

from foliot.common import jsontext
from foliot.common.clock import parse_time
from foliot.common.jsontext import Json
from foliot.store.runs.calls import CallKind, key_of
from foliot.workflows.loading.fields import TEN_YEARS

MAX_CALLS = 10_000

_Seconds = Annotated[float, Meta(ge=0, le=TEN_YEARS)]
_Milliseconds = Annotated[int, Meta(ge=0, le=TEN_YEARS * 1000)]
_Name = Annotated[str, Meta(min_length=1, max_length=64)]
_Signals = Annotated[list[_Name], Meta(min_length=1, max_length=100)]


class _Members(msgspec.Struct, forbid_unknown_fields=True, rename="camel"):
    pass


class CallName(_Members):
    name: Annotated[str, Meta(min_length=1, max_length=128)]
    n: Annotated[int, Meta(ge=1, le=2**31 - 1)]

    def __post_init__(self) -> None:
        if not self.name.isprintable():
            raise ValueError("A call's name must be printable, and on one line")


class CallError(_Members):
    message: str = ""
    retryable: bool = True
    retry_after_seconds: _Seconds | None = None


class CallRetry(_Members):
    max_attempts: Annotated[int, Meta(ge=1, le=1_000_000)] | None = None
    backoff: Literal["exponential", "fixed"] | None = None
    base_delay_ms: _Milliseconds | None = None
    max_delay_ms: _Milliseconds | None = None


class CallSleep(_Members):
    seconds: _Seconds | None = None
    until: str | None = None

    def __post_init__(self) -> None:
        if (self.seconds is None) == (self.until is None):
            raise ValueError("Expected exactly one of `seconds` and `until`")
        try:
            parse_time("2027-03-01T09:00:00Z" if self.until is None else self.until)
        except ValueError:
            raise ValueError("Expected `until` to be like 2027-03-01T09:00:00Z") from None


class CallWait(_Members):
    signals: _Signals
    timeout_seconds: _Seconds | None = None


class CallChild(_Members):
    id: _Name
    params: dict[str, Any] | None = None


class CallLinks(_Members):
    signals: _Signals


class Entry(CallName, dict=True):
    """With only a name and `n` it says that a call is still awaited, or is a `run` yet to try."""

    output: Any | UnsetType = UNSET
    error: CallError | None = None
    retry: CallRetry | None = None
    sleep: CallSleep | None = None
    wait: CallWait | None = None
    workflow: CallChild | None = None
    links: CallLinks | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        parts = ("error", "sleep", "wait", "workflow", "links")
        given = [part for part in parts if getattr(self, part)]
        given += [] if self.output is UNSET else ["output"]
        if len(given) > 1:
            raise ValueError(f"Expected only one of `{given[0]}` and `{given[1]}`")
        kind: Any = given[0] if given else None
        self.kind: CallKind | None = "run" if kind in ("output", "error") else kind
        self.key = key_of(self.name, self.n, self.kind)
        # As text, since answers wait for the writer and parsed JSON is far larger.
        self.data: str | None = None
        if self.output is not UNSET:
            self.data, self.output = jsontext.dump(self.output), UNSET
        elif self.workflow:
            self.data, self.workflow.params = jsontext.dump(self.workflow.params or {}), None


Entries = Annotated[list[Entry], Meta(max_length=2 * MAX_CALLS)]


def read_entries(calls: Json) -> list[Entry]:
    """Raises `ValueError`, which says where the fault is."""
    entries: list[Entry] = msgspec.convert([] if calls is None else calls, Entries)
    return entries


def read_call_name(call: Json) -> tuple[str, int]:
    """Raises `ValueError`."""
    read = msgspec.convert(call, CallName)
    return read.name, read.n
