"""The tests that every auth mode should pass. Subclass `AuthModeTests` in a pytest file."""

import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, ClassVar
from urllib.parse import parse_qsl, urlsplit

import pytest

from foliot.extensions.replies import reply_problem
from foliot.extensions.trigger_auth import PRIVATE_KEY, Verifier, secret_names, secret_problem
from foliot.plugin import AuthMode, Claims, Delivery, Headers, KeyPair, Refused, Reply, TryLater

__all__ = ["AuthModeTests", "make_delivery"]

_URL = "https://foliot.example/hook"
_JUNK = ("", " ", "x", "=", ",", "a=b=c,,=", "\xff\xfe", "\x00", "-1", "nan", "1e999", "9" * 5000)


def make_delivery(
    body: bytes = b"{}",
    headers: Mapping[str, str] | None = None,
    *,
    url: str = _URL,
    method: str = "POST",
    content_type: str = "application/json",
    received_at: datetime | None = None,
) -> Delivery:
    return Delivery(
        method=method,
        url=url,
        query=dict(parse_qsl(urlsplit(url).query, keep_blank_values=True)),
        headers=Headers({"content-type": content_type, **(headers or {})}),
        body=body,
        received_at=received_at or datetime.now(UTC),
    )


@dataclass(frozen=True)
class _Sender:
    secrets: dict[str, str]
    """As the trigger has them."""
    pair: KeyPair | None

    @property
    def signing_secrets(self) -> dict[str, str]:
        return self.secrets | ({PRIVATE_KEY: self.pair.private_key} if self.pair else {})

    def fetch(self, url: str, *, max_age_seconds: float = 300) -> bytes:
        if self.pair is None or url not in self.pair.documents:
            pytest.fail(f"The mode fetched {url}, for which make_key_pair() gives no document")
        return self.pair.documents[url]


class AuthModeTests:
    """Name the subclass `Test...` and set `mode`. Set the rest where a default does not suit."""

    mode: ClassVar[AuthMode]
    options: ClassVar[Mapping[str, Any]] = {"secret_from": "SECRET"}
    """All the keys under `auth:`, besides `mode`."""
    secret: ClassVar[str] = "whsec_dGhlIHNlY3JldCBvZiB0aGUgc2VuZGVy"
    wrong_secret: ClassVar[str] = "whsec_c29tZWJvZHkgZWxzZSdzIHNlY3JldCEh"
    url: ClassVar[str] = _URL
    content_type: ClassVar[str] = "application/json"
    body: ClassVar[bytes] = '{"id": "evt-1",  "name": "Zoë", "total": 100}'.encode()
    tampered_body: ClassVar[bytes] = '{"id": "evt-1",  "name": "Zoë", "total": 900}'.encode()
    signs_body: ClassVar[bool] = True
    expected_reply: ClassVar[Reply | None] = None
    """What the sender must get for `body`, if it cares."""

    def sign(self, delivery: Delivery, secrets: dict[str, str]) -> Mapping[str, str]:
        """Override this to sign with the sender's own library, or if the mode has no `sign`."""
        return self.mode.sign(delivery, self._config(), secrets)

    def handshakes(self) -> Iterable[tuple[Delivery, Reply]]:
        """Each of the sender's handshakes, not yet signed, with the reply that it wants."""
        return ()

    def test_the_secrets_are_usable(self) -> None:
        for secret in (*self._genuine.secrets.values(), *self._impostor.secrets.values()):
            if problem := secret_problem(self.mode, secret):
                pytest.fail(f"Set secret and wrong_secret to suit the mode: one {problem}")

    def test_a_signed_delivery_passes(self) -> None:
        delivery = self._delivery(self._proof())
        result = self._verify(delivery)
        if result is not None and result is not True and not isinstance(result, Claims):
            pytest.fail(f"verify() must return None for a genuine delivery, not {result!r}")
        if isinstance(result, Claims) != self.mode.gives_claims:
            pytest.fail("verify() must return Claims if gives_claims is set, and only then")
        self._verifier().parse(delivery)

    def test_a_tampered_body_is_refused(self) -> None:
        tampered = replace(self._delivery(self._proof()), body=self.tampered_body)
        if self.signs_body:
            self._expect_refusal(tampered, "a tampered body")
        else:
            self._verify(tampered)

    def test_a_wrong_secret_is_refused(self) -> None:
        if self._impostor.signing_secrets:
            self._expect_refusal(self._delivery(self._proof(self._impostor)), "a wrong secret")

    def test_missing_headers_are_refused(self) -> None:
        signed = self._proof()
        self._expect_refusal(self._delivery({}), "a delivery with no proof")
        for name in signed:
            with suppress(Refused):
                self._verify(self._delivery({k: v for k, v in signed.items() if k != name}))

    def test_malformed_headers_are_refused(self) -> None:
        signed = self._proof()
        kept = self._verifier().safe_headers(self._delivery(signed))
        proof = [name for name in signed if name not in kept] or list(signed)
        for junk in _JUNK:
            delivery = self._delivery(signed | dict.fromkeys(proof, junk))
            self._expect_refusal(delivery, f"{junk[:20]!r} in {', '.join(proof)}")
        for name, value in signed.items():
            for damaged in (*_JUNK, *_damaged(value)):
                # Some of these may still be genuine, but none may raise anything else.
                with suppress(Refused):
                    self._verify(self._delivery(signed | {name: damaged}))

    def test_the_proof_is_not_stored(self) -> None:
        kept = self._verifier().safe_headers(self._delivery(self._proof()))
        self._expect_refusal(
            self._delivery(kept), "the headers that Foliot would store (see proof_headers)"
        )

    def test_other_methods_need_a_proof(self) -> None:
        for method in set(self.mode.methods) - {"POST"}:
            bare = make_delivery(b"", url=self.url, method=method)
            self._expect_refusal(bare, f"a {method} with no proof (see unsigned_handshake)")

    def test_an_event_is_no_handshake(self) -> None:
        event = self._delivery(self._proof())
        signed = self.mode.handshake(event, self._config(), self._genuine.secrets)
        if (signed, self._unsigned_handshake(event)) != (None, None):
            pytest.fail("An ordinary event was answered as a handshake, and would start no run")

    def test_handshakes_are_answered(self) -> None:
        samples = list(self.handshakes())
        own = {
            name for kind in type(self.mode).__mro__ if kind is not AuthMode for name in vars(kind)
        }
        if not samples and own & {"handshake", "unsigned_handshake"}:
            warnings.warn("Override handshakes(), or the mode's own go untested", stacklevel=1)
        for request, wanted in samples:
            reply = self._unsigned_handshake(request)
            if reply is None:
                signed = self._signed(request, self._genuine)
                self._verify(signed)
                reply = self.mode.handshake(signed, self._config(), self._genuine.secrets)
                if signed != request:  # Or else its proof is in the URL or the body.
                    self._expect_refusal(request, "a handshake with no proof")
            if problem := reply_problem(reply, success_only=False):
                pytest.fail(f"A handshake was answered with {problem}")
            if reply != wanted:
                pytest.fail(f"A handshake was answered with {reply!r}, not {wanted!r}")

    def test_no_request_breaks_a_handshake(self) -> None:
        samples = [request for request, _ in self.handshakes()]
        bare = [replace(self._delivery({}), method=method) for method in self.mode.methods]
        for request in (*samples, *bare):
            for odd in _odd_requests(request):
                with suppress(Refused):
                    self._unsigned_handshake(odd)
                with suppress(Refused):
                    self.mode.handshake(odd, self._config(), self._genuine.secrets)

    def test_an_unsigned_handshake_gets_no_secret_that_signs(self) -> None:
        shown = set(self.mode.handshake_secrets) & self._genuine.secrets.keys()
        known = self._impostor.secrets | {key: self._genuine.secrets[key] for key in shown}
        if shown:
            forged = self._delivery(self._proof(replace(self._impostor, secrets=known)))
            self._expect_refusal(forged, "an event that was signed with handshake_secrets alone")

    def test_the_replies_can_be_sent(self) -> None:
        event = self._delivery(self._proof())
        for outcome in ("accepted", "applied", "deduplicated", "ignored"):
            reply = self.mode.reply_to(event, self._config(), outcome)
            if reply is not None and (problem := reply_problem(reply, success_only=True)):
                pytest.fail(f"A delivery that was {outcome} is answered with {problem}")
            if outcome == "accepted" and self.expected_reply not in (None, reply):
                pytest.fail(f"The reply is {reply!r}, not {self.expected_reply!r}")

    def _config(self) -> dict[str, Any]:
        config: dict[str, Any] = self.mode.Config().load(self.options)
        return config

    @cached_property
    def _genuine(self) -> _Sender:
        return self._sender(self.secret)

    @cached_property
    def _impostor(self) -> _Sender:
        return self._sender(self.wrong_secret)

    def _sender(self, secret: str) -> _Sender:
        pair = self.mode.make_key_pair(self._config())
        secrets = dict.fromkeys(secret_names(self.options), secret)
        return _Sender({**secrets, **(pair.secrets if pair else {})}, pair)

    def _verifier(self) -> Verifier:
        return Verifier(self.mode, self.options, [self._genuine.secrets])

    def _delivery(self, headers: Mapping[str, str]) -> Delivery:
        delivery = make_delivery(self.body, headers, url=self.url, content_type=self.content_type)
        return replace(delivery, fetch=self._genuine.fetch)

    def _proof(self, sender: _Sender | None = None) -> dict[str, str]:
        secrets = (sender or self._genuine).signing_secrets
        return dict(Headers(self.sign(self._delivery({}), secrets)))

    def _signed(self, request: Delivery, sender: _Sender) -> Delivery:
        proof = Headers(self.sign(request, sender.signing_secrets))
        return replace(request, headers=Headers({**request.headers, **proof}))

    def _verify(self, delivery: Delivery) -> object:
        delivery = replace(delivery, fetch=self._genuine.fetch)
        return self.mode.verify(delivery, self._config(), self._genuine.secrets)

    def _unsigned_handshake(self, delivery: Delivery) -> Reply | None:
        secrets = self._genuine.secrets.items()
        shown = {key: value for key, value in secrets if key in self.mode.handshake_secrets}
        return self.mode.unsigned_handshake(delivery, self._config(), shown)

    def _expect_refusal(self, delivery: Delivery, what: str) -> None:
        if not (self._genuine.signing_secrets or self._proof()):
            return  # With no secret and no proof, the mode does not claim to know the sender.
        try:
            self._verify(delivery)
        except TryLater:
            pytest.fail(f"verify() raised TryLater for {what}, which will never pass")
        except Refused as refusal:
            reason = str(refusal)
        else:
            pytest.fail(f"verify() did not raise Refused for {what}")
        if not reason:
            pytest.fail(f"Refused gives no reason for {what}")
        private = [self.secret, *delivery.headers.values(), *self._proof().values()]
        if any(len(text) >= 20 and text in reason for text in private if text != self.content_type):
            pytest.fail(f"The reason for refusing {what} quotes a secret or a header's value")


def _odd_requests(request: Delivery) -> Iterator[Delivery]:
    yield replace(request, query={})
    for junk in _JUNK:
        yield replace(request, query=dict.fromkeys(request.query, junk))
    for body in (b"", b"\xff", b"null", b"[]", b"{}", request.body[:-1]):
        yield replace(request, body=body)


def _damaged(value: str) -> Iterator[str]:
    yield f"{value},{value}"
    for position in range(min(len(value), 200)):
        yield value[:position]
        yield f"{value[:position]}\xe9{value[position + 1 :]}"
