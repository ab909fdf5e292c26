"""Requests to the API: settings, errors, paging, and retries where a repeat does no harm."""

import json as jsonlib
import random
import re
import time
from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any, NamedTuple
from urllib.parse import quote, urlencode

import urllib3
from urllib3.exceptions import ConnectTimeoutError, HTTPError, NewConnectionError, ReadTimeoutError

from foliot_sdk import tracing, values
from foliot_sdk.client.routes import listing, route
from foliot_sdk.errors import UNEXPECTED_REPLY, ApiError, FoliotError, Unreachable, error_class
from foliot_sdk.forks import PerProcess
from foliot_sdk.variables import damage, setting, with_cause

_DEFAULT_URL = "http://127.0.0.1:8080"
_URL = re.compile(r"https?://[^/?#@\s]+(/[^?#\s]*)?", re.IGNORECASE)
_RETRIED_STATUSES = (429, 502, 503, 504)
_FIRST_PAUSE_SECONDS = 0.2
_LONGEST_PAUSE_SECONDS = 5


class Response(NamedTuple):
    status: int
    retry_after: str
    body: bytes


class Transport:
    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        app: str | None = None,
        *,
        timeout: float = 30,
        retries: int = 2,
    ) -> None:
        """What is not given comes from FOLIOT_URL, FOLIOT_TOKEN and FOLIOT_APP."""
        self.url = (setting(url, "FOLIOT_URL") or _DEFAULT_URL).rstrip("/")
        self.app = setting(app, "FOLIOT_APP") or None
        self.timeout = timeout
        self.retries = retries
        # An operator's token may really have quotes, so only a refusal can tell.
        self._token = setting(token, "FOLIOT_TOKEN", keep_quotes=True)
        self._token_damage = damage(self._token) if token is None else None
        # Neither is quoted: the one may hold a password, and the other is one.
        if not _URL.fullmatch(self.url):
            message = (
                "The server's address (FOLIOT_URL) must look like https://foliot.example.com, "
                "with no credentials or query."
            )
            raise FoliotError(with_cause(message, self.url))
        if not re.fullmatch(r"[!-~]*", self._token):
            message = "The token (FOLIOT_TOKEN) must be ASCII, on one line, with no spaces."
            raise FoliotError(with_cause(message, self._token))
        # Processes that shared a connection would read each other's replies.
        self._pool = PerProcess(lambda: urllib3.PoolManager(maxsize=64, retries=False))

    def __repr__(self) -> str:
        return f"{type(self).__name__}(url={self.url!r}, app={self.app!r})"

    @route
    def close(self) -> None:
        self._pool.get().clear()

    @route
    def request(
        self,
        method: str,
        path: str,
        *,
        json: Any = None,
        query: Mapping[str, Any] | None = None,
        data: bytes | str | None = None,
        content_type: str | None = None,
        timeout: float | None = None,
        repeatable: bool = False,
    ) -> Any:
        """The reply's JSON, or None if it has no body. `path` must be percent-encoded.

        Only a GET, or what is `repeatable`, is sent again once it may have reached the server.
        """
        if not path.startswith("/"):
            raise ValueError("path must start with /")
        method = method.upper()
        repeatable = repeatable or method == "GET"
        if json is not None:
            data = values.dumps(json)
        # Half a surrogate pair becomes a JSON escape, which the server refuses by name.
        body = data.encode(errors="backslashreplace") if isinstance(data, str) else data
        headers = {"Authorization": f"Bearer {self._token}"} if self._token else {}
        headers |= tracing.headers()
        if body is not None:
            headers["Content-Type"] = content_type or "application/json"
        target = path + _query_text(query or {}, "&" if "?" in path else "?")

        tries = 0
        while True:
            may_retry = tries < self.retries
            pause = _FIRST_PAUSE_SECONDS * 2**tries * random.uniform(0.5, 1)
            try:
                response = self._exchange(method, target, headers, body, timeout or self.timeout)
            except HTTPError as error:
                if not (may_retry and _is_worth_repeating(error, repeatable)):
                    raise Unreachable(f"No reply from {self.url}: {_cause(error)}.") from None
            else:
                if not (may_retry and repeatable and response.status in _RETRIED_STATUSES):
                    return self._read(response)
                if re.fullmatch(r"[0-9]{1,9}", response.retry_after):
                    pause = int(response.retry_after)
            time.sleep(min(pause, _LONGEST_PAUSE_SECONDS))
            tries += 1

    @listing
    def pages(self, path: str, query: Mapping[str, Any] | None = None) -> Iterator[Any]:
        """Every item of a list. Each page is fetched when it is reached."""
        query = dict(query or {})
        while True:
            page = self.request("GET", path, query=query)
            yield from self._items(page)
            query["cursor"] = page.get("nextCursor")
            if query["cursor"] is None:
                return

    def _items(self, reply: Any) -> list[Any]:
        items = reply and reply.get("items")
        if not isinstance(items, list):
            raise self._unexpected(200)
        return items

    def _exchange(
        self, method: str, target: str, headers: dict[str, str], body: bytes | None, timeout: float
    ) -> Response:
        reply = self._pool.get().urlopen(
            method, self.url + target, redirect=False, body=body, headers=headers, timeout=timeout
        )
        return Response(reply.status, reply.headers.get("Retry-After", ""), reply.data)

    def _read(self, response: Response) -> Any:
        status = response.status
        try:
            value = jsonlib.loads(response.body) if response.body else None
        except (ValueError, RecursionError):
            raise self._unexpected(status) from None
        if 200 <= status < 300 and isinstance(value, dict | None):
            return value
        if not isinstance(value, dict) or not isinstance(code := value.get("error"), str):
            raise self._unexpected(status)
        message = str(value.get("message") or f"{self.url} refused the request.")
        if status == 401 and self._token_damage:
            message += f" FOLIOT_TOKEN {self._token_damage}."
        raise error_class(status)(status, code, message, value.get("fields"))

    def _unexpected(self, status: int) -> ApiError:
        what = "a redirect, which is not followed" if 300 <= status < 400 else "not from Foliot"
        message = f"The reply from {self.url} is {what}. Check the address, and any proxy."
        return error_class(status)(status, UNEXPECTED_REPLY, message)

    def _in_app(self, *segments: str) -> str:
        if self.app is None:
            raise FoliotError("This call needs an app. Pass app= to Client, or set FOLIOT_APP.")
        if cause := damage(self.app):
            raise FoliotError(f"The app's id (FOLIOT_APP) {cause}.")
        return path_of("apps", self.app, *segments)


def path_of(*segments: str) -> str:
    for segment in segments:
        if segment in ("", ".", ".."):  # Each would lead to another route.
            raise FoliotError(f"{segment!r} is not an id or a name.")
    return "".join(f"/{quote(segment, safe='', errors='replace')}" for segment in segments)


def members(**given: Any) -> dict[str, Any]:
    """Keyword arguments as the API names them, without those that are None."""
    return {camel_case(name): value for name, value in given.items() if value is not None}


def camel_case(name: str) -> str:
    return re.sub(r"_(.)", lambda match: match[1].upper(), name)


def _query_text(query: Mapping[str, Any], joint: str) -> str:
    def text(value: Any) -> str:
        if isinstance(value, list | tuple):
            return ",".join(map(text, value))
        if isinstance(value, datetime):
            return values.time_text(value)
        return str(value).lower() if isinstance(value, bool) else str(value)

    pairs = []
    for name, value in query.items():
        if isinstance(value, Mapping):
            value = [f"{key}:{text(each)}" for key, each in value.items()]
        # A label's value may hold a comma, so each label is a parameter of its own.
        is_repeated = name == "label" and isinstance(value, list | tuple)
        pairs += [
            (name, text(each)) for each in (value if is_repeated else [value]) if each is not None
        ]
    return joint + urlencode(pairs, errors="replace") if pairs else ""


def _is_worth_repeating(error: HTTPError, repeatable: bool) -> bool:
    """Never after a timeout, which is the caller's whole patience."""
    if isinstance(error, NewConnectionError):
        return True  # Nothing was sent.
    return repeatable and not isinstance(error, ConnectTimeoutError | ReadTimeoutError)


def _cause(error: HTTPError) -> str:
    if isinstance(error, NewConnectionError):
        return f"cannot connect ({getattr(error.__cause__, 'strerror', None) or error})"
    if isinstance(error, ConnectTimeoutError | ReadTimeoutError):
        return "it took too long"
    return " ".join(str(error.args[-1] if error.args else error).split())[:200]
