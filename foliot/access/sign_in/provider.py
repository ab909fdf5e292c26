"""Asking a provider of sign-in for JSON."""

import re
import time
from collections.abc import Mapping

import gevent
import requests

from foliot.common import jsontext
from foliot.common.jsontext import Json

MAX_ANSWER_BYTES = 1024**2
_DEFAULT_PAUSE_SECONDS = 10
_LONGEST_PAUSE_SECONDS = 300


class NoAnswer(Exception):
    """The provider is out of reach, refused, or answered with something else than was asked for."""

    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


class Provider:
    """Addresses never come from a token or a request. No transaction may be open."""

    def __init__(self, patience_seconds: float, ca_file: str | None = None) -> None:
        self.clock = time.monotonic
        self.patience_seconds = patience_seconds
        self._ca_file = ca_file
        self._paused_until: dict[str, float] = {}

    def ask(
        self,
        base: str,
        path: str = "",
        headers: Mapping[str, str] | None = None,
        form: Mapping[str, str] | None = None,
    ) -> Json:
        """With a `form` it is a POST. A rate limit holds back all requests with that `base`."""
        if self.clock() < self._paused_until.get(base, 0):
            raise NoAnswer(f"the rate limit of {base} was reached")
        late = NoAnswer(f"{base} took over {self.patience_seconds} s")
        try:
            with gevent.Timeout(self.patience_seconds, late), requests.Session() as session:
                session.trust_env = False  # A .netrc would replace the credentials.
                with session.request(
                    "POST" if form else "GET",
                    base + path,
                    headers={"Accept": "application/json", **(headers or {})},
                    data=form,
                    timeout=self.patience_seconds,
                    allow_redirects=False,
                    verify=self._ca_file or True,
                    stream=True,
                ) as response:
                    body = _read(response)
            if response.status_code == 200:
                return jsontext.parse(body)
        except (requests.RequestException, ValueError) as error:
            raise NoAnswer(f"{base}: {error}") from None
        if response.status_code == 429:
            asked = response.headers.get("Retry-After", "")
            pause = int(asked) if re.fullmatch("[0-9]{1,9}", asked) else _DEFAULT_PAUSE_SECONDS
            self._paused_until[base] = self.clock() + min(pause, _LONGEST_PAUSE_SECONDS)
        # Only OAuth's word for the fault: the rest of the answer may repeat a secret.
        fault = re.search(rb'"error"\s*:\s*"([a-z_]{1,40})"', body)
        why = f" ({fault[1].decode()})" if fault else ""
        raise NoAnswer(f"{base} answered {response.status_code}{why}", response.status_code)


def _read(response: requests.Response) -> bytes:
    body = b""
    for part in response.iter_content(64 * 1024):
        body += part
        if len(body) > MAX_ANSWER_BYTES:
            raise ValueError(f"the answer is over {MAX_ANSWER_BYTES} bytes")
    return body
