"""The ordered checks of a delivery whose body has arrived."""

import logging
from collections.abc import Mapping

from foliot.access.secrets.vault import Vault
from foliot.common import counters, jsontext
from foliot.engine.catalog import Version
from foliot.engine.core import Engine
from foliot.extensions.trigger_auth import Verifier
from foliot.fairness.owners import current_owner
from foliot.fairness.parsing import Parsing
from foliot.plugin import AuthMode, Delivery, Refused, Reply
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.db.writer import UNORDERED
from foliot.store.triggers import deliveries
from foliot.store.triggers.deliveries import Verified
from foliot.triggers.admission import TRIGGER_ACTOR, Candidate, Verdict, admit, examine, rejection
from foliot.triggers.hooks import Hooks
from foliot.triggers.mounts import Mount
from foliot.triggers.unverified import UnverifiedLog
from foliot.web.addresses import belongs_to_an_app
from foliot.workflows.model.display import one_line

_MAX_LOGGED_REASON = 500

log = logging.getLogger(__name__)


class Receiver:
    def __init__(
        self,
        store: Store,
        engine: Engine,
        vault: Vault,
        modes: Mapping[str, AuthMode],
        file_mounts: Mapping[str, Mount],
        parsing: Parsing,
    ) -> None:
        self.parsing = parsing
        self._store = store
        self._engine = engine
        self.file_mounts = file_mounts
        self.hooks = Hooks(store, engine.catalog, vault, modes)
        self.unverified = UnverifiedLog(store)

    def close(self) -> None:
        self.unverified.flush()

    def find(self, path: str) -> Mount | None:
        return self.hooks.find(path) if belongs_to_an_app(path) else self.file_mounts.get(path)

    def note_refusal(self, mount: Mount, reason: str) -> None:
        self.unverified.note(mount.version, "rejected", reason)

    def receive(self, mount: Mount, delivery: Delivery) -> Reply:
        owners, of = self._engine.owners, (mount.version.app_id, mount.version.workflow.id)
        current_owner.set(owners.known(*of) or self._store.read(lambda tx: owners.of(tx, *of)))
        with self.parsing.turn(len(delivery.body)):
            return self._check(mount, delivery)

    def _check(self, mount: Mount, delivery: Delivery) -> Reply:
        version, verifier = mount.version, mount.verifier
        if isinstance(verifier, str):
            return self._refuse(version, _forbidden(verifier))
        if problem := _media_problem(verifier.mode, delivery):
            return self._refuse(version, rejection(415, "unsupported_media_type", problem))
        try:
            handshake = verifier.verify(delivery)
        except Refused as refusal:
            return self._refuse(version, _forbidden(str(refusal)))
        if handshake:
            self.unverified.note(version, "ignored", "a handshake, which was answered")
            counters.DELIVERIES.add("ignored")
            return handshake
        if delivery.method != "POST":
            problem = "only a POST can start a run"
            return self._refuse(version, rejection(405, "method_not_allowed", problem))
        headers = _without_query(verifier.safe_headers(delivery), delivery.url)
        verdict, _ = self.take(version, verifier, delivery, headers, mount.address)
        return _answer(version, verdict)

    def take(
        self,
        version: Version,
        verifier: Verifier,
        delivery: Delivery,
        headers: dict[str, str],
        address: str,
        *,
        replay_of: str | None = None,
        actor: str | None = None,
    ) -> tuple[Verdict, str]:
        """Judge a verified delivery. Its log entry, whose id is returned, commits with its run."""
        trigger = version.workflow.trigger
        assert trigger is not None
        event: Verdict | Candidate
        try:
            root = {"body": verifier.parse(delivery), "headers": headers}
        except ValueError as error:
            event = rejection(400, "invalid_json", f"the body cannot be read: {error}")
        else:
            event = examine(version, trigger, root, len(delivery.body), actor or TRIGGER_ACTOR)
            del root  # It can be 25 times the body's size, and many deliveries wait at once.
        kept = Verified(
            version.app_id,
            version.workflow.id,
            version.number,
            address,
            jsontext.dump(headers),
            delivery.body,
            replay_of,
            actor,
        )

        def record(tx: Transaction) -> tuple[Verdict, str]:
            verdict = event if isinstance(event, Verdict) else admit(self._engine, tx, event)
            entry_id = deliveries.add(tx, kept, verdict.outcome, verdict.reason, verdict.run_uuid)
            return verdict, entry_id

        return self._store.write(record, UNORDERED if isinstance(event, Verdict) else event.order)

    def _refuse(self, version: Version, verdict: Verdict) -> Reply:
        self.unverified.note(version, verdict.outcome, verdict.reason or "")
        return _answer(version, verdict)


def _forbidden(reason: str) -> Verdict:
    return Verdict("forbidden", 403, {"error": "forbidden"}, reason)


def _answer(version: Version, verdict: Verdict) -> Reply:
    counters.DELIVERIES.add(verdict.outcome)
    if verdict.status >= 400:
        log.warning(
            "webhook: refused %d %s for workflow '%s' of app '%s': %s",
            verdict.status,
            verdict.reply["error"],
            version.workflow.id,
            version.app_id,
            one_line(verdict.reason or "", _MAX_LOGGED_REASON),
            extra=_about(version, verdict),
        )
    elif log.isEnabledFor(logging.DEBUG):
        log.debug("webhook: %s", verdict.outcome, extra=_about(version, verdict))
    return Reply.json(verdict.reply, verdict.status)


def _about(version: Version, verdict: Verdict) -> dict[str, object]:
    return {"app": version.app_id, "workflow": version.workflow.id, "run_id": verdict.run_uuid}


def _without_query(headers: dict[str, str], url: str) -> dict[str, str]:
    """A query string may hold a token, and proxies repeat it in headers such as X-Original-URI."""
    query = url.partition("?")[2]
    if not query:
        return headers
    return {name: value.replace(f"?{query}", "") for name, value in headers.items()}


def _media_problem(mode: AuthMode, delivery: Delivery) -> str | None:
    if delivery.method != "POST":
        return None
    if delivery.headers.get("content-encoding", "").lower() not in ("", "identity"):
        return "the body has a Content-Encoding; send it uncompressed"
    media_type = delivery.media_type
    if media_type in mode.media_types:
        return None
    problem = f"the Content-Type is not {' or '.join(mode.media_types)}"
    from_github = mode.name == "github" or "x-github-event" in delivery.headers
    if from_github and media_type == "application/x-www-form-urlencoded":
        problem += "; in the webhook's settings on GitHub, choose JSON (application/json)"
    return problem
