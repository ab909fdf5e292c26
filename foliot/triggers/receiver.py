"""The ordered checks of a delivery whose body has arrived."""

import logging
from collections.abc import Mapping

from foliot.access.vault import Vault
from foliot.engine.core import Engine
from foliot.logs import quoted
from foliot.plugin import AuthMode, Delivery, Refused, Reply
from foliot.store.database import Store
from foliot.triggers.admission import TRIGGER_ACTOR, Verdict, admit, examine, rejection
from foliot.triggers.mounts import Mount

log = logging.getLogger(__name__)


class Receiver:
    def __init__(
        self,
        store: Store,
        engine: Engine,
        vault: Vault,
        modes: Mapping[str, AuthMode],
        file_mounts: Mapping[str, Mount],
    ) -> None:
        self._store = store
        self._engine = engine
        self.file_mounts = file_mounts

    def close(self) -> None:
        pass

    def find(self, path: str) -> Mount | None:
        return self.file_mounts.get(path)

    def note_refusal(self, mount: Mount, reason: str) -> None:
        pass

    def receive(self, mount: Mount, delivery: Delivery) -> Reply:
        verdict = self._judge(mount, delivery)
        if isinstance(verdict, Reply):
            return verdict
        if verdict.status >= 400:
            log.warning(
                "webhook: refused %d %s for workflow '%s' of app '%s': %s",
                verdict.status,
                verdict.reply["error"],
                mount.version.workflow.id,
                mount.version.app_id,
                quoted(verdict.reason or ""),
            )
        return Reply.json(verdict.reply, verdict.status)

    def _judge(self, mount: Mount, delivery: Delivery) -> Verdict | Reply:
        verifier = mount.verifier
        if problem := _media_problem(mount, delivery):
            return rejection(415, "unsupported_media_type", problem)
        try:
            if handshake := verifier.verify(delivery):
                return handshake
        except Refused as refusal:
            return Verdict("forbidden", 403, {"error": "forbidden"}, str(refusal))
        if delivery.method != "POST":
            return rejection(405, "method_not_allowed", "only a POST can start a run")
        try:
            body = verifier.parse(delivery)
        except ValueError as error:
            return rejection(400, "invalid_json", f"the body cannot be read: {error}")
        headers = verifier.safe_headers(delivery)
        event = examine(mount.version, mount.trigger, body, headers, TRIGGER_ACTOR)
        if isinstance(event, Verdict):
            return event
        return self._store.write(lambda tx: admit(self._engine, tx, event), event.order)


def _media_problem(mount: Mount, delivery: Delivery) -> str | None:
    if delivery.method != "POST":
        return None
    if delivery.headers.get("content-encoding", "").lower() not in ("", "identity"):
        return "the body has a Content-Encoding; send it uncompressed"
    media_type = delivery.media_type
    accepted = mount.verifier.mode.media_types
    if media_type in accepted:
        return None
    problem = f"the Content-Type is not {' or '.join(accepted)}"
    from_github = mount.trigger.auth_mode == "github" or "x-github-event" in delivery.headers
    if from_github and media_type == "application/x-www-form-urlencoded":
        problem += "; in the webhook's settings on GitHub, choose JSON (application/json)"
    return problem
