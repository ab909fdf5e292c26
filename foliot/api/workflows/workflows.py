"""Registering, reading and deleting workflows."""

import json
from collections.abc import Iterator
from typing import Any

from flask import Response, request
from marshmallow import fields, validate

from foliot.access.permissions import DEPLOY, VIEW_WORKFLOWS
from foliot.api.base.context import caller, no_content, reply, services
from foliot.api.base.large_pages import Placed, large_page
from foliot.api.base.paging import Page, PageQuery, page_of
from foliot.api.base.routes import APP, Routes
from foliot.api.base.schemas import LARGEST_NUMBER, ApiSchema, Time
from foliot.api.workflows.workflow_upload import uploaded_workflow
from foliot.common import jsontext
from foliot.common.clock import format_optional_time, format_time
from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.engine.catalog import Version, no_such_workflow
from foliot.errors import Invalid
from foliot.services import Services
from foliot.startup import FILE_ACTOR
from foliot.store.db.transaction import Transaction
from foliot.store.flow import pauses, schedules
from foliot.store.tenants import workflows
from foliot.store.triggers import hooks
from foliot.triggers.hooks import remount, require_free_addresses
from foliot.triggers.mounts import hook_address

routes = Routes("workflows", __name__)

WORKFLOW = f"{APP}/workflows/<workflowId>"


class WorkflowVersion(ApiSchema):
    id = fields.String(required=True)
    version = fields.Integer(required=True)
    trigger_path = fields.String(required=True, allow_none=True)


class Registration(WorkflowVersion):
    warnings = fields.List(fields.String(), required=True)


class WorkflowSummary(WorkflowVersion):
    description = fields.String(required=True, allow_none=True)
    paused_steps = fields.List(fields.String(), required=True)
    next_run_at = Time(required=True, allow_none=True)


class Workflow(WorkflowSummary):
    latest_version = fields.Integer(required=True)
    created_at = Time(required=True)
    created_by = fields.String(required=True)
    definition = fields.Dict(required=True)
    step_kinds = fields.Dict(fields.String(), fields.String(), required=True)
    source = fields.String(required=True)


class VersionQuery(ApiSchema):
    version = fields.Integer(load_default=None, validate=validate.Range(1, LARGEST_NUMBER))


@routes.declare("PUT", WORKFLOW, DEPLOY, {201: Registration, 200: Registration}, errors=(409, 429))
def register_workflow(app_id: str, workflow_id: str) -> Response:
    """Register a workflow file, as YAML or JSON. Changed content becomes a new version."""
    shared, actor = services(), caller().actor
    workflow, source = uploaded_workflow(app_id)
    if workflow.id != workflow_id:
        raise Invalid.field(
            "id", f"the file says '{workflow.id}', the address {quoted(workflow_id)}"
        )
    trigger = workflow.trigger
    secrets_fault = shared.receiver.hooks.secrets_fault(app_id, trigger) if trigger else None

    def register(tx: Transaction) -> tuple[dict[str, Json], bool]:
        tx.lock(f"workflows of {app_id}")
        repeats_a_file = _repeats_a_file(tx, app_id, workflow.id, workflow.document)
        if not repeats_a_file:
            if secrets_fault:
                raise secrets_fault
            require_free_addresses(tx, shared.engine.catalog, app_id, [workflow])
        version, is_new = shared.engine.catalog.register(tx, app_id, workflow, source, actor)
        if not repeats_a_file:
            remount(tx, version)
        return _registration(shared, tx, version), is_new

    registration, is_new = shared.store.write(register)
    registration = _prefixed(registration, request.script_root)
    return reply(registration | {"warnings": workflow.warnings}, 201 if is_new else 200)


@routes.declare(
    "GET", f"{APP}/workflows", VIEW_WORKFLOWS, {200: page_of(WorkflowSummary)}, query=PageQuery
)
def list_workflows(app_id: str, query: dict[str, Any]) -> Response:
    """List an app's workflows, by id."""
    shared, page = services(), Page.asked_for(query)
    prefix = request.script_root

    def read(tx: Transaction) -> Iterator[Placed]:
        for head in workflows.heads(tx, app_id, after=page.position or "", limit=page.fetch):
            version = shared.engine.catalog.version(tx, head.version_id)
            yield head.workflow, _prefixed(_summary(shared, tx, version), prefix)

    return large_page(page, read)


@routes.declare("GET", WORKFLOW, VIEW_WORKFLOWS, {200: Workflow}, query=VersionQuery)
def get_workflow(app_id: str, workflow_id: str, query: dict[str, Any]) -> Response:
    """Read a workflow's latest version, or the one named, which outlives a deletion."""
    shared = services()
    catalog = shared.engine.catalog

    def read(tx: Transaction) -> dict[str, Json]:
        if query["version"] is None:
            version = catalog.latest(tx, app_id, workflow_id)
        else:
            version = catalog.numbered(tx, app_id, workflow_id, query["version"])
        row = workflows.version(tx, version.id)
        return _summary(shared, tx, version) | {
            "latestVersion": catalog.numbered(tx, app_id, workflow_id, None).number,
            "createdAt": format_time(row.created_at),
            "createdBy": row.created_by,
            "definition": version.workflow.document,
            "stepKinds": {name: step.kind for name, step in version.workflow.steps.items()},
            "source": row.source,
        }

    return reply(_prefixed(shared.store.read(read), request.script_root))


@routes.declare("DELETE", WORKFLOW, DEPLOY, {204: None})
def delete_workflow(app_id: str, workflow_id: str) -> Response:
    """Start no more runs of a workflow. Those under way go on."""

    def delete(tx: Transaction) -> None:
        tx.lock(f"workflows of {app_id}")
        if workflows.latest_id(tx, app_id, workflow_id) is None:
            raise no_such_workflow(workflow_id)
        workflows.mark_deleted(tx, app_id, workflow_id)
        hooks.remove(tx, app_id, workflow_id)

    services().store.write(delete)
    return no_content()


def _repeats_a_file(tx: Transaction, app_id: str, workflow_id: str, document: Json) -> bool:
    """Such content stays the file's version, which names variables and has its own address."""
    head = workflows.head(tx, app_id, workflow_id)
    latest = workflows.version(tx, head.version_id) if head else None
    if latest is None or latest.created_by != FILE_ACTOR:
        return False
    stored = jsontext.load(latest.document)
    return json.dumps(stored, sort_keys=True) == json.dumps(document, sort_keys=True)


def _trigger_path(shared: Services, tx: Transaction, version: Version) -> str | None:
    workflow = version.workflow
    if workflow.trigger is None:
        return None
    if hooks.version_id(tx, version.app_id, workflow.id) == version.id:
        return hook_address(version.app_id, workflow.trigger)
    mount = shared.receiver.file_mounts.get(workflow.trigger.path)
    return mount.address if mount and mount.version.id == version.id else None


def _prefixed(workflow: dict[str, Json], prefix: str) -> dict[str, Json]:
    """It is given the request's prefix, since a transaction does not see the request."""
    path = workflow["triggerPath"]
    return workflow | {"triggerPath": path and prefix + path}


def _registration(shared: Services, tx: Transaction, version: Version) -> dict[str, Json]:
    path = _trigger_path(shared, tx, version)
    return {"id": version.workflow.id, "version": version.number, "triggerPath": path}


def _summary(shared: Services, tx: Transaction, version: Version) -> dict[str, Json]:
    workflow = version.workflow
    schedule = schedules.get(tx, version.app_id, workflow.id)
    return _registration(shared, tx, version) | {
        "description": workflow.description,
        "nextRunAt": format_optional_time(schedule.next_at if schedule else None),
        "pausedSteps": _paused_steps(tx, version),
    }


def _paused_steps(tx: Transaction, version: Version) -> list[str]:
    app_id = version.app_id
    of_app = tx.remember((pauses.of_app, app_id), lambda: pauses.of_app(tx, app_id))
    return [pause.step for pause in of_app if pause.workflow == version.workflow.id]
