"""Changing runs by hand: repairs, signals, purges and pauses."""

from collections.abc import Callable
from typing import Any, get_args

from flask import Response
from marshmallow import fields

from foliot.access.permissions import OPERATE, START
from foliot.api.base.context import caller, no_content, reply, services
from foliot.api.base.memory import large_reply
from foliot.api.base.routes import APP, RUN, Routes
from foliot.api.base.schemas import ApiSchema, Flag, choice, optional_reason, text
from foliot.api.runs import repair_schemas as arguments
from foliot.api.runs.run_schemas import Run
from foliot.common.jsontext import Json
from foliot.engine import pausing, views
from foliot.engine.control import Control
from foliot.engine.params_checks import Unchecked
from foliot.engine.repairs import preview
from foliot.engine.repairs.intervention import Intervention
from foliot.engine.repairs.plan import Action
from foliot.errors import Invalid
from foliot.store.db.writer import ALONE, LockOrder, by_run

routes = Routes("repairs", __name__)

STEP = f"{APP}/workflows/<workflowId>/steps/<step>"


class OptionalReason(ApiSchema):
    reason = optional_reason()


class Repair(OptionalReason):
    dry_run = Flag(load_default=False)


class Cancel(arguments.CancelArguments, Repair):
    pass


class Redrive(arguments.RedriveArguments, Repair):
    pass


class Rewind(arguments.RewindArguments, Repair):
    pass


class Skip(arguments.SkipArguments, Repair):
    pass


class EditState(arguments.EditStateArguments, Repair):
    pass


class Signal(arguments.SignalArguments, OptionalReason):
    wait_id = text(64, allow_none=True)


class PurgeQuery(ApiSchema):
    """For the clients that send no body with DELETE."""

    deliveries = fields.Boolean(truthy={"true"}, falsy={"false"})


class Planned(ApiSchema):
    step = fields.String(required=True)
    action = choice(get_args(Action), required=True)
    items = fields.Integer(required=True, allow_none=True)
    why = fields.String(required=True)


class Repaired(ApiSchema):
    run = fields.Nested(Run, required=True)
    will_run = fields.List(fields.String(), required=True)
    plan = fields.List(fields.Nested(Planned), required=True)
    warnings = fields.List(fields.Nested(arguments.RepairWarning), required=True)


class Accepted(ApiSchema):
    status = fields.Constant("accepted", required=True)


class PauseState(ApiSchema):
    workflow = fields.String(required=True)
    step = fields.String(required=True)
    paused = fields.Boolean(required=True)


@routes.declare("POST", f"{RUN}/cancel", OPERATE, {200: Repaired}, body=Cancel, errors=(409,))
def cancel_run(app_id: str, run_id: str, body: dict[str, Any]) -> Response:
    """End a running run, after undoing its work unless undo is false."""
    return _repair(Control.cancel, app_id, run_id, **body)


@routes.declare("POST", f"{RUN}/redrive", OPERATE, {200: Repaired}, body=Redrive, errors=(409,))
def redrive_run(app_id: str, run_id: str, body: dict[str, Any]) -> Response:
    """Start failed and cancelled steps afresh, on this version or another."""
    return _repair(Control.redrive, app_id, run_id, **body)


@routes.declare("POST", f"{RUN}/rewind", OPERATE, {200: Repaired}, body=Rewind, errors=(409,))
def rewind_run(app_id: str, run_id: str, body: dict[str, Any]) -> Response:
    """Run a step again, from its start or from one of its calls, and all that come after it."""
    return _repair(Control.rewind, app_id, run_id, **body)


@routes.declare("POST", f"{RUN}/skip", OPERATE, {200: Repaired}, body=Skip, errors=(409,))
def skip_step(app_id: str, run_id: str, body: dict[str, Any]) -> Response:
    """Go on as if a step, some of its items or a call had completed with the output given."""
    return _repair(Control.skip, app_id, run_id, **body)


@routes.declare("PATCH", f"{RUN}/state", OPERATE, {200: Repaired}, body=EditState, errors=(409,))
def edit_state(app_id: str, run_id: str, body: dict[str, Any]) -> Response:
    """Apply a JSON Merge Patch to a run's state."""
    return _repair(Control.edit_state, app_id, run_id, **body)


@routes.declare("POST", f"{RUN}/signals/<name>", START, {202: Accepted}, body=Signal, errors=(409,))
def send_signal(app_id: str, run_id: str, name: str, body: dict[str, Any]) -> Response:
    """Store a signal with a run, for a wait to take now or later."""
    engine = services().engine
    _control(
        body.pop("reason"),
        lambda control: control.signal(engine.lock(control.tx, app_id, run_id), name, **body),
        by_run(run_id),
    )
    return reply({"status": "accepted"}, 202)


@routes.declare(
    "DELETE",
    RUN,
    OPERATE,
    {204: None},
    body=arguments.PurgeArguments,
    query=PurgeQuery,
    errors=(409,),
)
def purge_run(app_id: str, run_id: str, body: dict[str, Any], query: dict[str, Any]) -> Response:
    """Delete an ended run with its history and, if asked, its deliveries. Its key is freed."""
    if body and query and body != query:
        raise Invalid.field("deliveries", "is one thing in the body and another in the query")
    engine, given = services().engine, query | body
    _control(
        None,
        lambda control: control.purge(engine.lock(control.tx, app_id, run_id), **given),
        by_run(run_id),
    )
    return no_content()


@routes.declare("POST", f"{STEP}/pause", OPERATE, {200: PauseState}, body=OptionalReason)
def pause_step(app_id: str, workflow_id: str, step: str, body: dict[str, Any]) -> Response:
    """Start no attempt of a step in any run, present or future."""
    return _set_paused(app_id, workflow_id, step, body["reason"], paused=True)


@routes.declare("POST", f"{STEP}/resume", OPERATE, {200: PauseState}, body=OptionalReason)
def resume_step(app_id: str, workflow_id: str, step: str, body: dict[str, Any]) -> Response:
    """Let a paused step's tasks start again."""
    return _set_paused(app_id, workflow_id, step, body["reason"], paused=False)


def _set_paused(
    app_id: str, workflow: str, step: str, reason: str | None, *, paused: bool
) -> Response:
    catalog, by = services().engine.catalog, Intervention(caller().actor, reason)
    change = pausing.pause if paused else pausing.resume
    services().store.write(lambda tx: change(tx, catalog, by, app_id, workflow, step), ALONE)
    return reply({"workflow": workflow, "step": step, "paused": paused})


def _control(reason: str | None, act: Callable[[Control], Json], order: LockOrder) -> Json:
    engine, by = services().engine, Intervention(caller().actor, reason)
    return services().store.write(lambda tx: act(Control(engine, tx, by)), order)


def _repair(
    repair: Callable[..., preview.Repaired],
    app_id: str,
    run_id: str,
    *,
    reason: str | None,
    dry_run: bool,
    **given: Json,
) -> Response:
    def act(control: Control) -> Json:
        tx, engine = control.tx, control.engine
        record = engine.lock(tx, app_id, run_id)
        # A dry run is the real thing, undone, so the two cannot disagree.
        try:
            with tx.savepoint(keep=not dry_run):
                repaired = repair(control, record, **given)
                record = engine.lock(tx, app_id, run_id)
                return {
                    "run": views.run_view(tx, engine.catalog, record),
                    "willRun": repaired.will_run,
                    "plan": [each._asdict() for each in repaired.plan],
                    "warnings": [each._asdict() for each in repaired.warnings],
                }
        except Unchecked as check:
            return check

    def check_and_act() -> Json:
        while isinstance(repaired := _control(reason, act, by_run(run_id)), Unchecked):
            services().engine.checks.do(repaired)
        return repaired

    return large_reply(check_and_act)
