"""The tests that every auth mode should pass. Subclass `AuthModeTests` in a pytest file."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any, ClassVar
from urllib.parse import parse_qsl, urlsplit

import pytest

from foliot.extensions.trigger_auth import Verifier, secret_names, secret_problem
from foliot.plugin import AuthMode, Delivery, Headers, Refused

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


class AuthModeTests:
    """Name the subclass `Test...` and set `mode`. Set the rest where a default does not suit."""

    mode: ClassVar[AuthMode]
    options: ClassVar[Mapping[str, Any]] = {"secret_from": "SECRET"}
    """The keys under `auth:`, besides `mode`."""
    secret: ClassVar[str] = "whsec_dGhlIHNlY3JldCBvZiB0aGUgc2VuZGVy"
    wrong_secret: ClassVar[str] = "whsec_c29tZWJvZHkgZWxzZSdzIHNlY3JldCEh"
    url: ClassVar[str] = _URL
    content_type: ClassVar[str] = "application/json"
    body: ClassVar[bytes] = '{"id": "evt-1",  "name": "Zoë", "total": 100}'.encode()
    tampered_body: ClassVar[bytes] = '{"id": "evt-1",  "name": "Zoë", "total": 900}'.encode()
    signs_body: ClassVar[bool] = True

    def sign(self, delivery: Delivery, secrets: dict[str, str]) -> Mapping[str, str]:
        """Override this to sign with the sender's own library, or if the mode has no `sign`."""
        return self.mode.sign(delivery, self._config(), secrets)

    def test_the_secrets_are_usable(self) -> None:
        for secret in (self.secret, self.wrong_secret):
            if problem := secret_problem(self.mode, secret):
                pytest.fail(f"Set secret and wrong_secret to suit the mode: one {problem}")

    def test_a_signed_delivery_passes(self) -> None:
        delivery = self._delivery(self._signed(self.secret))
        result = self._verify(delivery)
        if result is not None and result is not True:
            pytest.fail(f"verify() must return None for a genuine delivery, not {result!r}")
        self._verifier().parse(delivery)

    def test_a_tampered_body_is_refused(self) -> None:
        tampered = replace(self._delivery(self._signed(self.secret)), body=self.tampered_body)
        if self.signs_body:
            self._expect_refusal(tampered, "a tampered body")
        else:
            self._verify(tampered)

    def test_a_wrong_secret_is_refused(self) -> None:
        self._expect_refusal(self._delivery(self._signed(self.wrong_secret)), "a wrong secret")

    def test_missing_headers_are_refused(self) -> None:
        signed = self._signed(self.secret)
        self._expect_refusal(self._delivery({}), "a delivery with no proof")
        for name in signed:
            with suppress(Refused):
                self._verify(self._delivery({k: v for k, v in signed.items() if k != name}))

    def test_malformed_headers_are_refused(self) -> None:
        signed = self._signed(self.secret)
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
        kept = self._verifier().safe_headers(self._delivery(self._signed(self.secret)))
        self._expect_refusal(
            self._delivery(kept), "the headers that Foliot would store (see proof_headers)"
        )

    def _config(self) -> dict[str, Any]:
        config: dict[str, Any] = self.mode.Config().load(self.options)
        return config

    def _secrets(self, value: str) -> dict[str, str]:
        return dict.fromkeys(secret_names(self.options), value)

    def _verifier(self) -> Verifier:
        return Verifier(self.mode, self.options, [self._secrets(self.secret)])

    def _delivery(self, headers: Mapping[str, str]) -> Delivery:
        return make_delivery(self.body, headers, url=self.url, content_type=self.content_type)

    def _signed(self, secret: str) -> dict[str, str]:
        return dict(Headers(self.sign(self._delivery({}), self._secrets(secret))))

    def _verify(self, delivery: Delivery) -> object:
        secrets = self._secrets(self.secret)
        return self.mode.verify(delivery, self._config(), secrets)

    def _expect_refusal(self, delivery: Delivery, what: str) -> None:
        try:
            self._verify(delivery)
        except Refused as refusal:
            reason = str(refusal)
        else:
            pytest.fail(f"verify() did not raise Refused for {what}")
        if not reason:
            pytest.fail(f"Refused gives no reason for {what}")
        private = [self.secret, *delivery.headers.values(), *self._signed(self.secret).values()]
        if any(len(text) >= 20 and text in reason for text in private if text != self.content_type):
            pytest.fail(f"The reason for refusing {what} quotes a secret or a header's value")


def _damaged(value: str) -> Iterator[str]:
    yield f"{value},{value}"
    for position in range(min(len(value), 200)):
        yield value[:position]
        yield f"{value[:position]}\xe9{value[position + 1 :]}"
