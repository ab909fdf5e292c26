"""Registering, reading and deleting workflows."""

from typing import Any

from flask import Response
from marshmallow import fields, validate

from foliot.access.permissions import OPERATE, VIEW
from foliot.api.context import caller, no_content, raw_body, reply, services
from foliot.api.paging import Page, PageQuery, page_of
from foliot.api.routes import APP, Routes
from foliot.api.schemas import LARGEST_NUMBER, ApiSchema, Time
from foliot.clock import format_time
from foliot.engine.catalog import Version, no_such_workflow
from foliot.errors import Invalid
from foliot.jsontext import Json
from foliot.logs import quoted
from foliot.services import Services
from foliot.store import pauses, workflows
from foliot.store.transaction import Transaction
from foliot.workflows.faults import InvalidWorkflow
from foliot.workflows.loader import load_workflow
from foliot.workflows.reading import source_text

routes = Routes("workflows", __name__)

WORKFLOW = f"{APP}/workflows/<workflowId>"


class Registration(ApiSchema):
    id = fields.String(required=True)
    version = fields.Integer(required=True)
    trigger_path = fields.String(required=True, allow_none=True)


class WorkflowSummary(Registration):
    description = fields.String(required=True, allow_none=True)
    paused_steps = fields.List(fields.String(), required=True)


class Workflow(WorkflowSummary):
    latest_version = fields.Integer(required=True)
    created_at = Time(required=True)
    created_by = fields.String(required=True)
    definition = fields.Dict(required=True)
    source = fields.String(required=True)


class VersionQuery(ApiSchema):
    version = fields.Integer(load_default=None, validate=validate.Range(1, LARGEST_NUMBER))


@routes.declare("PUT", WORKFLOW, OPERATE, {201: Registration, 200: Registration}, errors=(409,))
def register_workflow(app_id: str, workflow_id: str) -> Response:
    """Register a workflow file, as YAML or JSON. Changed content becomes a new version."""
    shared, actor, source = services(), caller().actor, raw_body()
    try:
        workflow = load_workflow(source, shared.plugins.auth_modes)
    except InvalidWorkflow as error:
        problems: dict[str, list[str]] = {}
        for fault in error.faults:
            problems.setdefault(fault.path or "body", []).append(fault.text)
        raise Invalid(str(error), problems, code="invalid_workflow") from None
    if workflow.id != workflow_id:
        raise Invalid.field(
            "id", f"the file says '{workflow.id}', the address {quoted(workflow_id)}"
        )
    text = source_text(source)
    version, is_new = shared.store.write(
        lambda tx: shared.engine.catalog.register(tx, app_id, workflow, text, actor)
    )
    return reply(_registration(shared, version), 201 if is_new else 200)


@routes.declare("GET", f"{APP}/workflows", VIEW, {200: page_of(WorkflowSummary)}, query=PageQuery)
def list_workflows(app_id: str, query: dict[str, Any]) -> Response:
    """List an app's workflows, by id."""
    shared, page = services(), Page.asked_for(query)

    def read(tx: Transaction) -> list[dict[str, Json]]:
        heads = workflows.heads(tx, app_id, after=page.position or "", limit=page.fetch)
        catalog = shared.engine.catalog
        return [_summary(shared, tx, catalog.version(tx, head.version_id)) for head in heads]

    found = shared.store.read(read)
    return page.reply(found, lambda summary: summary["id"], found)


@routes.declare("GET", WORKFLOW, VIEW, {200: Workflow}, query=VersionQuery)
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
            "source": row.source,
        }

    return reply(shared.store.read(read))


@routes.declare("DELETE", WORKFLOW, OPERATE, {204: None})
def delete_workflow(app_id: str, workflow_id: str) -> Response:
    """Start no more runs of a workflow. Those under way go on."""
    if not services().store.write(lambda tx: workflows.mark_deleted(tx, app_id, workflow_id)):
        raise no_such_workflow(workflow_id)
    return no_content()


def _registration(shared: Services, version: Version) -> dict[str, Json]:
    mounts = shared.receiver.file_mounts
    path = next((path for path, mount in mounts.items() if mount.version.id == version.id), None)
    return {"id": version.workflow.id, "version": version.number, "triggerPath": path}


def _summary(shared: Services, tx: Transaction, version: Version) -> dict[str, Json]:
    workflow = version.workflow
    return _registration(shared, version) | {
        "description": workflow.description,
        "pausedSteps": [
            p.step for p in pauses.of_app(tx, version.app_id) if p.workflow == workflow.id
        ],
    }
