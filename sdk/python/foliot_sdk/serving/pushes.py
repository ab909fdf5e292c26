"""The push protocol, whatever serves it: from a signed request to a task, and back."""

import json
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

from standardwebhooks import Webhook, WebhookVerificationError

from foliot_sdk import values
from foliot_sdk.client.clients import Client
from foliot_sdk.client.transport import members
from foliot_sdk.running.attempt import Attempt
from foliot_sdk.running.outcomes import Completed, Failed, Outcome, StepFunction, log
from foliot_sdk.task import Task
from foliot_sdk.variables import setting, with_cause

_LONGEST_PUSH_SECONDS = 300
_SIGNED_HEADERS = ("webhook-id", "webhook-timestamp", "webhook-signature")
_LENGTH = re.compile(r"[0-9]{1,18}")
# The library would skip whatever is not base64, and make a weak key of the rest.
_SECRET = re.compile(r"(whsec_)?([A-Za-z0-9+/]{4}){6,}([A-Za-z0-9+/]{2,3}={0,2})?")


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes
    extra_headers: tuple[tuple[str, str], ...] = ()

    @property
    def headers(self) -> list[tuple[str, str]]:
        length = str(len(self.body))
        return [
            ("Content-Type", "application/json"),
            ("Content-Length", length),
            *self.extra_headers,
        ]


class Refusal(Exception):
    def __init__(self, status: int, message: str, *headers: tuple[str, str]) -> None:
        super().__init__(message)
        self.reply = Reply(status, json.dumps({"error": {"message": message}}).encode(), headers)


class Pushes:
    def __init__(
        self,
        function_for: Callable[[Task], StepFunction],
        client: Callable[[], Client | None],
        secret: str | None,
        max_body_bytes: int,
    ) -> None:
        self._function_for = function_for
        self.max_body_bytes = max_body_bytes
        self._client = client
        self._secret = secret

    def answer(
        self,
        method: str,
        header: Callable[[str], str | None],
        read: Callable[[], bytes],
        run: Callable[[Attempt], Outcome],
    ) -> Reply:
        try:
            proof = self.screen(method, header)
            attempt = self.accept(proof, read())
        except Refusal as refusal:
            return refusal.reply
        return reply_to(run(attempt))

    def screen(self, method: str, header: Callable[[str], str | None]) -> dict[str, str]:
        """Refuse what can be refused with the body unread. Returns the signature's headers."""
        if method != "POST":
            raise Refusal(405, "tasks are pushed with POST", ("Allow", "POST"))
        proof = {name: header(name) or "" for name in _SIGNED_HEADERS}
        if not all(proof.values()):
            raise Refusal(401, "the request is not signed")
        length = header("content-length") or "0"
        if not _LENGTH.fullmatch(length):
            raise Refusal(400, "Content-Length is not a number of bytes")
        self.check_size(int(length))
        return proof

    def check_size(self, size: int) -> None:
        if size > self.max_body_bytes:
            limit = self.max_body_bytes
            raise Refusal(413, f"the task is over the handler's max_body_bytes ({limit})")

    def accept(self, proof: dict[str, str], body: bytes) -> Attempt:
        task = self._verify(proof, body)
        # Both times are Foliot's, so a clock that is wrong here cuts no step short.
        seconds = task.deadline.timestamp() - float(proof["webhook-timestamp"])
        seconds = min(seconds, _LONGEST_PUSH_SECONDS + 1)
        return Attempt(self._function_for(task), task, seconds, self._client)

    def _verify(self, proof: dict[str, str], body: bytes) -> Task:
        self.check_size(len(body))
        try:
            self._signatures().verify(body, proof, json_parse=False)
        except WebhookVerificationError as error:
            raise Refusal(
                401,
                f"the handler refused the push's signature ({error}). Check that its signing "
                "secret is this app's, and that both clocks are right.",
            ) from None
        try:
            return Task.from_json(json.loads(body))
        except (ValueError, KeyError, TypeError, AttributeError):
            raise Refusal(400, "the body is signed, but is not a task") from None

    def _signatures(self) -> Webhook:
        secret = setting(self._secret, "FOLIOT_SIGNING_SECRET")
        if verifier := _verifier(secret):
            return verifier
        problem = "is not whsec_ and base64" if secret else "is not set"
        message = f"the handler's signing secret (FOLIOT_SIGNING_SECRET) {problem}"
        message = with_cause(message, secret)
        log.error(message)
        raise Refusal(500, message)


@lru_cache(maxsize=16)
def _verifier(secret: str) -> Webhook | None:
    return Webhook(secret) if _SECRET.fullmatch(secret) else None


def reply_to(outcome: Outcome) -> Reply:
    if isinstance(outcome, Completed):
        return Reply(200, outcome.members)
    if not isinstance(outcome, Failed):
        return Reply(202, b"{}")
    error = members(message=outcome.message, retryable=outcome.retryable, call=outcome.call)
    body = values.dumps(members(error=error, calls=outcome.calls or None)).encode(errors="replace")
    delay = (("Retry-After", str(math.ceil(outcome.retry_after))),) if outcome.retry_after else ()
    # Not 502 to 504, which proxies take for a dead upstream, and may send to another.
    return Reply(500 if outcome.retryable else 422, body, delay)
