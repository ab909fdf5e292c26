"""Whether spans are wanted. If they are not, nothing of OpenTelemetry is even imported."""

import logging
import os

from foliot.common.findings import Finding
from foliot.engine.run.tracing import Tracing

log = logging.getLogger(__name__)

_PROTOCOL = "http/protobuf"


def check() -> Finding | None:
    """None if nobody asks for spans. A warning stops no start: a platform may set these."""
    exporters = _variable("TRACES_EXPORTER").lower().replace(",", " ").split()
    is_asked_for = "otlp" in exporters if exporters else bool(_of_exporter("ENDPOINT"))
    if not is_asked_for or _variable("SDK_DISABLED").lower() == "true":
        return None
    if _of_exporter("PROTOCOL") not in ("", _PROTOCOL):
        advice = f"Set OTEL_EXPORTER_OTLP_PROTOCOL to {_PROTOCOL}, and name the HTTP port."
        return Finding(
            "warning", f"no spans are exported: Foliot speaks only {_PROTOCOL}. {advice}"
        )
    try:
        import foliot.monitoring.tracing.exporting  # noqa: F401
    except ImportError:
        return Finding(
            "warning",
            "OTEL_* variables ask for spans, but none are exported: install the otel extra.",
        )
    return Finding("ok", "spans are exported by OTLP over HTTP")


def chosen() -> Tracing:
    """In a worker: after gevent has patched it, and after the fork."""
    finding = check()
    if finding and finding.level == "ok":
        from foliot.monitoring.tracing.exporting import Exporter

        try:
            return Exporter()
        except (ValueError, OSError):
            log.warning("no spans are exported: an OTEL_* variable is at fault")
    elif finding:
        log.warning("%s", finding.text)
    return Tracing()


def _of_exporter(name: str) -> str:
    return _variable(f"EXPORTER_OTLP_TRACES_{name}") or _variable(f"EXPORTER_OTLP_{name}")


def _variable(name: str) -> str:
    return os.environ.get(f"OTEL_{name}", "").strip()
