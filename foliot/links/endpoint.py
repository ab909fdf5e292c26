"""The WSGI side of links. GET changes nothing, because mail scanners follow links."""

import logging
from io import BytesIO
from typing import NamedTuple
from wsgiref.types import StartResponse, WSGIEnvironment

from werkzeug import Request

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.engine import signals
from foliot.engine.core import Engine
from foliot.engine.repairs.intervention import Intervention
from foliot.engine.run.saving import StoredRun
from foliot.errors import RequestError, Unavailable
from foliot.fairness.owners import Owner, current_owner, outside_any_app
from foliot.fairness.parsing import Parsing
from foliot.links import page
from foliot.plugin import Reply
from foliot.settings import Settings
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.db.writer import by_run
from foliot.store.models.calls import Link
from foliot.store.runs import links, runs
from foliot.store.runs.purging import NO_APP
from foliot.web import wire
from foliot.web.addresses import LINKS

MAX_BODY_BYTES = 64 * 1024
"""Anyone who has a link can send one, so it is kept small."""
ACTOR = "link"

_HTML = "text/html; charset=utf-8"
_FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")
log = logging.getLogger(__name__)


class _Refusal(Exception):
    def __init__(self, status: int, code: str, title: str, text: str) -> None:
        self.status, self.code, self.title, self.text = status, code, title, text


def _unknown() -> _Refusal:
    return _Refusal(404, "link_not_found", "No such link", "Check that all of it was copied.")


class _Found(NamedTuple):
    signal: str
    description: str
    owner: Owner
    run_uuid: str


class LinkEndpoint:
    def __init__(self, store: Store, engine: Engine, settings: Settings, parsing: Parsing) -> None:
        self._store = store
        self._engine = engine
        self._settings = settings
        self._parsing = parsing

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> list[bytes]:
        current_owner.set(outside_any_app("links"))
        method, headers = environ["REQUEST_METHOD"], list(page.HEADERS)
        is_browser = method != "POST" or "text/html" in environ.get("HTTP_ACCEPT", "")
        try:
            reply = self._answer(environ, is_browser)
        except _Refusal as refusal:
            if method not in ("GET", "HEAD"):
                wire.close_connection(environ)  # Its body may be unread.
            reply = Reply.json({"error": refusal.code, "message": refusal.text}, refusal.status)
            if is_browser:
                reply = Reply(page.notice(refusal.title, refusal.text), refusal.status, _HTML)
        except Exception:
            log.exception("a request to a link failed")
            reply = wire.INTERNAL_ERROR
        if reply.status == 405:
            headers.append(("Allow", "GET, HEAD, POST"))
        body = wire.send_reply(start_response, reply, headers)
        return [] if method == "HEAD" else body

    def _answer(self, environ: WSGIEnvironment, is_browser: bool) -> Reply:
        method, token = environ["REQUEST_METHOD"], environ["PATH_INFO"].removeprefix(LINKS)
        if method not in ("GET", "HEAD", "POST"):
            raise _Refusal(405, "method_not_allowed", "Not allowed", "Use GET or POST.")
        try:
            found = self._store.read(lambda tx: self._find(tx, token))
            if method != "POST":
                return Reply(page.question(found.description, found.signal), 200, _HTML)
            current_owner.set(found.owner)
            payload = self._payload(environ)
            refusal = self._store.write(
                lambda tx: self._use(tx, token, payload), by_run(found.run_uuid)
            )
        except Unavailable:
            text = "Nothing was sent. Try again shortly."
            raise _Refusal(503, "unavailable", "Not now", text) from None
        except RequestError as error:
            raise _Refusal(409, error.code, "That could not be sent", error.message) from None
        if refusal:
            raise refusal
        if is_browser:
            text = f"Your answer was: {found.signal}. You can close this page."
            return Reply(page.notice("Thank you", text), 200, _HTML)
        return Reply.json({"status": "accepted"}, 202)

    def _find(self, tx: Transaction, token: str) -> _Found:
        link = links.get(tx, token)
        record = runs.get(tx, link.run_id) if link else None
        if link is None or record is None or record.app_id == NO_APP:
            raise _unknown()
        run = StoredRun(tx, self._engine.catalog, record).run
        if (name := signals.wait_of(run, link)) is None:
            raise _gone(link)
        owner = self._engine.owners.of(tx, record.app_id, record.workflow)
        return _Found(link.signal, run.workflow.steps[name].description or name, owner, record.uuid)

    def _use(self, tx: Transaction, token: str, payload: str) -> _Refusal | None:
        link = links.get(tx, token)
        record = runs.lock(tx, link.run_id) if link else None
        link = links.get(tx, token)  # Again, now that nobody else can be using it.
        if link is None or record is None or record.app_id == NO_APP:
            return _unknown()
        with self._engine.editing(tx, record) as run:
            if signals.wait_of(run, link) is None:
                return _gone(link)
            signals.give(tx, run, Intervention(ACTOR), link.signal, payload, address=link.address)
            links.mark_used(tx, link)
        return None

    def _payload(self, environ: WSGIEnvironment) -> str:
        most = min(MAX_BODY_BYTES, self._settings.max_body_bytes)
        try:
            body = wire.read_body(environ, most, self._settings.body_timeout_ms)
        except wire.BodyRefused as refusal:
            reason = refusal.reason.replace(" (--max-body-bytes)", "")
            raise _Refusal(refusal.reply.status, refusal.code, "Not sent", reason) from None
        with self._parsing.turn(len(body)):
            try:
                return jsontext.dump(_read(body, environ.get("CONTENT_TYPE", "")))
            except jsontext.InvalidJson as error:
                text = f"The body must be a form or JSON: {error}."
                raise _Refusal(400, "invalid_json", "Not sent", text) from None


def _read(body: bytes, content_type: str) -> Json:
    if not body.strip():
        return None
    # `curl -d` calls JSON a form.
    if not content_type.lower().startswith(_FORMS) or body.lstrip().startswith(b"{"):
        return jsontext.parse(body)
    request = Request.from_values(
        input_stream=BytesIO(body),
        content_length=len(body),
        content_type=content_type,
        method="POST",
    )
    return {
        name: values[0] if len(values) == 1 else values for name, values in request.form.lists()
    }


def _gone(link: Link) -> _Refusal:
    text = "It has been used." if link.state == "used" else "It was answered, or is no longer open."
    return _Refusal(410, "link_gone", "This link no longer works", text)
