"""What a handler's answer to a push means."""

from dataclasses import replace

from foliot.common import jsontext
from foliot.common.clock import milliseconds
from foliot.common.jsontext import Json
from foliot.common.link_tokens import masked_bytes
from foliot.common.logs import quoted
from foliot.egress.client import Answer, Blocked, PushError, TimedOut
from foliot.engine.calls.entries import Entry, read_call_name, read_entries
from foliot.engine.rules import attempts
from foliot.engine.rules.attempts import Completed, Failed, HandedBack, Result
from foliot.engine.rules.retries import KEPT_BYTES, shortened
from foliot.engine.values.payloads import MAX_OUTPUT_BYTES, MAX_STATE_BYTES
from foliot.store.runs.records import Failure

MAX_ANSWER_BYTES = MAX_OUTPUT_BYTES + MAX_STATE_BYTES + 64 * 1024

_EXPECTED = (
    'expected no body, or a JSON object with only the optional keys "output" and "state", '
    'or "calls" and "resume"'
)


def read_answer(answer: Answer) -> Result:
    if answer.status == 202:
        return "deferred"
    if not 200 <= answer.status < 300:
        return _read_error(answer)
    if answer.truncated:
        problem = (
            f"the answer is over {MAX_ANSWER_BYTES} bytes, and the limit for "
            f"each of output and state is {MAX_OUTPUT_BYTES} bytes (1 MiB)"
        )
        return Failed(_failure("output_too_large", problem, answer), retryable=False)
    if not answer.body.strip():
        return Completed()
    try:
        return _read_success(jsontext.parse(answer.body))
    except jsontext.InvalidJson as error:
        problem = f"the answer is not JSON: {error}"
    except ValueError as error:
        problem = str(error)
    return Failed(_failure("invalid_response", f"{problem}; {_EXPECTED}", answer), retryable=False)


def read_push_error(error: PushError) -> Failed:
    if isinstance(error, Blocked):
        return Failed(Failure("blocked_address", str(error)), retryable=False)
    return Failed(
        Failure("timeout" if isinstance(error, TimedOut) else "handler_unreachable", str(error))
    )


def _read_success(body: Json) -> Completed | HandedBack:
    if not isinstance(body, dict):
        raise ValueError("the answer is not a JSON object")
    for key in body:
        if key not in ("output", "state", "calls", "resume"):
            raise ValueError(f"the answer has the key {quoted(key)}")
    if not isinstance(body.get("state"), dict | None):
        raise ValueError('the answer\'s "state" is not an object')
    if not isinstance(body.get("resume"), bool | None):
        raise ValueError('the answer\'s "resume" is not true or false')
    return attempts.success(
        body.get("output"), body.get("state"), _calls_of(body), resume=bool(body.get("resume"))
    )


def _calls_of(body: dict[str, Json]) -> list[Entry]:
    try:
        return read_entries(body.get("calls"))
    except ValueError as error:
        raise ValueError(f'the answer\'s "calls" cannot be read: {error}') from None


def _read_error(answer: Answer) -> Failed:
    try:
        body = jsontext.parse(answer.body)
    except ValueError:
        body = None
    body = body if isinstance(body, dict) else {}
    error = body.get("error")
    details = error if isinstance(error, dict) else {"message": error}
    message = details.get("message")
    if not isinstance(message, str) or not message:
        message = f"handler answered {answer.status}"
        if 300 <= answer.status < 400:
            message += ", and redirects are not followed"
    try:
        # Another program's error page may have a "calls" of its own.
        calls = _calls_of(body) if error is not None else []
        call = read_call_name(details["call"]) if details.get("call") else None
    except ValueError as fault:
        calls, call, message = [], None, f"{message} ({fault})"
    return Failed(
        replace(_failure("handler_error", shortened(message), answer), call=call),
        calls=calls,
        retryable=details.get("retryable") is not False,
        retry_after_ms=milliseconds(answer.retry_after or 0),
    )


def _failure(error_class: str, message: str, answer: Answer) -> Failure:
    start = masked_bytes(answer.body[: 2 * KEPT_BYTES])[:KEPT_BYTES].decode(errors="replace")
    return Failure(error_class, message, answer.status, start)
