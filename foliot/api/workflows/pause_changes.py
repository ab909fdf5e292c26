"""Who last paused or resumed each step of a workflow."""

from marshmallow import fields

from foliot.api.base.schemas import ApiSchema, Time
from foliot.common.clock import format_time
from foliot.common.jsontext import Json
from foliot.store.db.transaction import Transaction
from foliot.store.flow import pauses, resumptions


class PauseChange(ApiSchema):
    step = fields.String(required=True)
    paused = fields.Boolean(required=True)
    actor = fields.String(required=True)
    reason = fields.String(required=True, allow_none=True)
    at = Time(required=True)


def pause_changes(tx: Transaction, app_id: str, workflow: str) -> list[Json]:
    resumed = {row.step: row for row in resumptions.of_workflow(tx, app_id, workflow)}
    paused = {row.step: row for row in pauses.of_app(tx, app_id) if row.workflow == workflow}
    return [
        {
            "step": step,
            "paused": step in paused,
            "actor": row.actor,
            "reason": row.reason,
            "at": format_time(row.at),
        }
        for step, row in sorted((resumed | paused).items())
    ]
