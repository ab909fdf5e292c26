"""Who is changing a run by hand, and why."""

from dataclasses import dataclass

from foliot.common.jsontext import Json
from foliot.engine.run.run import Run
from foliot.store.runs.records import StepRecord


@dataclass(frozen=True)
class Intervention:
    actor: str
    reason: str | None = None
    job: str | None = None
    """The bulk job that it is part of."""
    delivery: str | None = None
    """The delivery whose follow-up it is."""

    @property
    def origin(self) -> dict[str, Json]:
        """For the history."""
        return {"reason": self.reason, "bulkJobId": self.job, "deliveryId": self.delivery}

    def note(self, run: Run, kind: str, step: StepRecord | None = None, **detail: Json) -> None:
        run.note(kind, step, self.actor, **self.origin, **detail)
