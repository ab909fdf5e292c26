"""The ordered checks of a delivery whose body has arrived."""

from collections.abc import Mapping
from functools import partial

from foliot.access.secrets.vault import Vault
from foliot.common import counters
from foliot.engine.core import Engine
from foliot.extensions.trigger_auth import Verifier
from foliot.fairness.owners import current_owner
from foliot.fairness.parsing import Parsing
from foliot.plugin import AuthMode, Claims, Delivery, Fetch, Refused, Reply, TryLater
from foliot.store.db.database import Store
from foliot.triggers import answering
from foliot.triggers.app_secrets import AppSecrets
from foliot.triggers.documents import Documents
from foliot.triggers.hooks import Hooks
from foliot.triggers.judging import Verified, judge
from foliot.triggers.mounts import URL_CHECKS, Mount
from foliot.triggers.unverified import UnverifiedLog
from foliot.triggers.verdicts import Verdict, rejection
from foliot.web.addresses import belongs_to_an_app

_URL_IS_GOOD = Reply(b"")


class Receiver:
    def __init__(
        self,
        store: Store,
        engine: Engine,
        vault: Vault,
        modes: Mapping[str, AuthMode],
        documents: Documents,
        parsing: Parsing,
    ) -> None:
        self.parsing = parsing
        self._store = store
        self._engine = engine
        self._vault = vault
        self._documents = documents
        self.fetch = documents.fetch
        self.hooks = Hooks(store, engine.catalog, vault, modes)
        self.unverified = UnverifiedLog(store)
        self.serve_files({})

    def serve_files(self, mounts: Mapping[str, Mount]) -> None:
        self.file_mounts = mounts
        self.secrets = AppSecrets(self._store, self._vault, mounts.values())

    def close(self) -> None:
        self.unverified.flush()
        self._documents.close()

    def find(self, path: str) -> Mount | None:
        return self.hooks.find(path) if belongs_to_an_app(path) else self.file_mounts.get(path)

    def fetch_for(self, mount: Mount) -> Fetch:
        return partial(self.fetch, trusted=mount.by_operator)

    def note_refusal(self, mount: Mount, reason: str) -> None:
        self._note(mount, "rejected", reason)

    def receive(self, mount: Mount, delivery: Delivery) -> Reply:
        owners, of = self._engine.owners, (mount.app_id, mount.versions[0].workflow.id)
        current_owner.set(owners.known(*of) or self._store.read(lambda tx: owners.of(tx, *of)))
        with self.parsing.turn(len(delivery.body)):
            return self._check(mount, delivery)

    def _check(self, mount: Mount, delivery: Delivery) -> Reply:
        verifier = mount.verifier
        if isinstance(verifier, str):
            return self._refuse(mount, _forbidden(mount, verifier))
        try:
            proved = _prove(mount, verifier, delivery)
        except TryLater as delay:
            proved = rejection(503, "unavailable", str(delay), status="rejected")
        except Refused as refusal:
            proved = _forbidden(mount, str(refusal))
        if isinstance(proved, Verdict):
            return self._refuse(mount, proved)
        if isinstance(proved, Reply):
            what = "a check of the address" if proved is _URL_IS_GOOD else "a handshake"
            self._note(mount, "ignored", f"{what}, which was answered")
            counters.DELIVERIES.add("ignored")
            return answering.as_no_page(proved)
        headers = _without_query(verifier.safe_headers(delivery), delivery.url)
        headers = self.secrets.of(mount.app_id, mount.secrets_revision).without_holders(headers)
        event = Verified(delivery, mount.address, headers, proved)
        self.parsing.wait_for_processor(len(delivery.body))  # It may have waited for secrets.
        judged = judge(self._store, self._engine, mount.versions, verifier, event)
        return answering.answer(mount, verifier, delivery, judged)

    def _refuse(self, mount: Mount, verdict: Verdict) -> Reply:
        self._note(mount, verdict.outcome, verdict.reason or "")
        return answering.refuse(mount, verdict)

    def _note(self, mount: Mount, outcome: str, reason: str) -> None:
        for version in mount.versions:
            self.unverified.note(version, outcome, reason)


def _prove(mount: Mount, verifier: Verifier, delivery: Delivery) -> Verdict | Reply | Claims | None:
    """Claims or None for an event, and otherwise what the request gets. Raises `Refused`."""
    is_url_check = mount.url_check and delivery.method in URL_CHECKS
    if delivery.method not in verifier.mode.methods:
        return _URL_IS_GOOD
    if handshake := verifier.unsigned_handshake(delivery):
        return handshake
    if problem := _media_problem(mount, delivery):
        return rejection(415, "unsupported_media_type", problem)
    try:
        proved = verifier.verify(delivery)
    except Refused:
        if is_url_check:
            return _URL_IS_GOOD
        raise
    if delivery.method == "POST" or isinstance(proved, Reply):
        return proved
    if is_url_check:
        return _URL_IS_GOOD
    return rejection(405, "method_not_allowed", "only a POST can start a run")


def _forbidden(mount: Mount, reason: str) -> Verdict:
    return Verdict("forbidden", mount.refusal_status, {"error": "forbidden"}, reason)


def _without_query(headers: dict[str, str], url: str) -> dict[str, str]:
    """A query string may hold a token, and proxies repeat it in headers such as X-Original-URI."""
    query = url.partition("?")[2]
    if not query:
        return headers
    return {name: value.replace(f"?{query}", "") for name, value in headers.items()}


def _media_problem(mount: Mount, delivery: Delivery) -> str | None:
    if delivery.method != "POST":
        return None
    if delivery.headers.get("content-encoding", "").lower() not in ("", "identity"):
        return "the body has a Content-Encoding; send it uncompressed"
    media_type = delivery.media_type
    if media_type in mount.media_types:
        return None
    problem = f"the Content-Type is not {' or '.join(mount.media_types)}"
    from_github = mount.trigger.auth_mode == "github" or "x-github-event" in delivery.headers
    if from_github and media_type == "application/x-www-form-urlencoded":
        problem += "; in the webhook's settings on GitHub, choose JSON (application/json)"
    return problem
