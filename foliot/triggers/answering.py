"""The sender's reply: Foliot's own JSON, or what the trigger or its auth mode puts in its place."""

import logging
from collections.abc import Sequence
from dataclasses import replace

from foliot.common import counters
from foliot.engine.catalog import Version
from foliot.extensions.trigger_auth import Verifier
from foliot.plugin import Delivery, Reply
from foliot.triggers.judging import Judged
from foliot.triggers.mounts import Mount
from foliot.triggers.verdicts import Verdict
from foliot.workflows.model.display import one_line

_PRECEDENCE = ("accepted", "applied", "spawn_failed", "rejected", "deduplicated", "ignored")
# The console has the same origin, so no reply that a tenant or a sender has shaped may be a page.
_NO_PAGE = {"Content-Security-Policy": "sandbox", "X-Content-Type-Options": "nosniff"}
_MAX_LOGGED_REASON = 500

log = logging.getLogger(__name__)


def as_no_page(reply: Reply) -> Reply:
    return replace(reply, headers={**reply.headers, **_NO_PAGE})


def answer(mount: Mount, verifier: Verifier, delivery: Delivery, judged: Sequence[Judged]) -> Reply:
    for each in judged:
        _log(each.version, each.verdict)
    verdicts = [each.verdict for each in judged]
    chosen = min(verdicts, key=lambda verdict: _PRECEDENCE.index(_result(verdict)))
    counters.DELIVERIES.add(chosen.outcome)
    if chosen.status < 300 and (
        own := mount.trigger.manners.reply or verifier.reply_to(delivery, chosen.outcome)
    ):
        return as_no_page(own)
    if not mount.trigger.shared:
        return Reply.json(chosen.reply, chosen.status)
    results = [
        {
            "workflow": each.version.workflow.id,
            "status": _result(each.verdict),
            "run_id": each.verdict.reply.get("run_id"),
        }
        for each in judged
    ]
    return Reply.json(chosen.reply | {"results": results}, chosen.status)


def refuse(mount: Mount, verdict: Verdict) -> Reply:
    """For a request that was not verified, which no workflow has judged."""
    counters.DELIVERIES.add("unavailable" if verdict.status == 503 else verdict.outcome)
    _log(mount.versions[0], verdict)
    own = mount.trigger.manners.reply
    if verdict.status == 401 and own and not own.body:
        return as_no_page(Reply(b"", 401))  # Such a sender, like Xero, accepts a body in no reply.
    return Reply.json(verdict.reply, verdict.status)


def _result(verdict: Verdict) -> str:
    return "spawn_failed" if verdict.status == 500 else verdict.outcome


def _log(version: Version, verdict: Verdict) -> None:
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


def _about(version: Version, verdict: Verdict) -> dict[str, object]:
    return {"app": version.app_id, "workflow": version.workflow.id, "run_id": verdict.run_uuid}
