"""Registering, reading and deleting workflows."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple, get_args

from flask import Response, request
from marshmallow import fields, validate

from foliot.access.permissions import DEPLOY, VIEW_WORKFLOWS
from foliot.api.base.context import caller, no_content, reply, services
from foliot.api.base.large_pages import Placed, large_page
from foliot.api.base.memory import release_body
from foliot.api.base.paging import Page, PageQuery, page_of
from foliot.api.base.routes import APP, Routes
from foliot.api.base.schemas import LARGEST_NUMBER, ApiSchema, Flag, Time, choice
from foliot.api.workflows import registering
from foliot.api.workflows.pause_changes import PauseChange, pause_changes
from foliot.api.workflows.workflow_upload import (
    invalid_files,
    uploaded_workflow,
    uploaded_workflows,
)
from foliot.common.clock import format_optional_time, format_time
from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.engine.catalog import Version
from foliot.errors import Invalid
from foliot.extensions.trigger_auth import secret_names
from foliot.services import Services
from foliot.store.db.transaction import Transaction
from foliot.store.db.writer import ALONE
from foliot.store.flow import pauses, schedules
from foliot.store.tenants import workflows
from foliot.store.triggers import hooks
from foliot.triggers.documents import KEYS_OPTION, keys_warning
from foliot.triggers.mounts import hook_address
from foliot.workflows.model import workflow as model

routes = Routes("workflows", __name__)

WORKFLOW = f"{APP}/workflows/<workflowId>"
MAX_DEPLOYED = 250
"""They are one transaction, for which other writers wait."""


class WorkflowVersion(ApiSchema):
    id = fields.String(required=True)
    version = fields.Integer(required=True)
    trigger_path = fields.String(required=True, allow_none=True)


class Registration(WorkflowVersion):
    warnings = fields.List(fields.String(), required=True)


class Deployment(ApiSchema):
    extra_body_bytes = 4 * 1024**2

    files = fields.List(fields.String(), required=True, validate=validate.Length(max=MAX_DEPLOYED))
    prune = Flag(load_default=False)
    dry_run = Flag(load_default=False)


class DeployedWorkflow(Registration):
    change = choice(get_args(registering.Change), required=True)


class Deployed(ApiSchema):
    items = fields.List(fields.Nested(DeployedWorkflow), required=True)


class NamedSecret(ApiSchema):
    name = fields.String(required=True)
    source = choice(("app", "environment"), required=True)


class WorkflowSummary(WorkflowVersion):
    secrets = fields.List(fields.Nested(NamedSecret), required=True)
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
    pause_changes = fields.List(fields.Nested(PauseChange), required=True)


class VersionQuery(ApiSchema):
    version = fields.Integer(load_default=None, validate=validate.Range(1, LARGEST_NUMBER))


class _Registered(NamedTuple):
    view: dict[str, Json]
    is_trusted: bool
    """Whether the URL of its trigger's keys is judged as an operator's."""


@routes.declare("PUT", WORKFLOW, DEPLOY, {201: Registration, 200: Registration}, errors=(409, 429))
def register_workflow(app_id: str, workflow_id: str) -> Response:
    """Register a workflow file, as YAML or JSON. Changed content becomes a new version."""
    shared, actor = services(), caller().actor
    upload = uploaded_workflow(app_id)
    workflow = upload.workflow
    if workflow.id != workflow_id:
        raise Invalid.field(
            "id", f"the file says '{workflow.id}', the address {quoted(workflow_id)}"
        )

    def register(tx: Transaction) -> tuple[_Registered, int]:
        registering.lock(tx, app_id)
        if faults := registering.secrets_faults(tx, app_id, [upload]):
            raise faults[0]
        [(version, change)] = registering.apply(tx, shared.engine.catalog, app_id, actor, [upload])
        return _registered(shared, tx, version), 200 if change == "unchanged" else 201

    registered, status = shared.store.write(register)
    return reply(_with_warnings(registered, workflow), status)


@routes.declare(
    "PUT", f"{APP}/workflows", DEPLOY, {200: Deployed}, body=Deployment, errors=(409, 429)
)
def deploy_workflows(app_id: str, body: dict[str, Any]) -> Response:
    """Register several workflow files, all or none. With prune, delete the app's others."""
    shared, actor = services(), caller().actor
    release_body()  # Reading the files takes turns of its own.
    uploads = uploaded_workflows(app_id, body["files"])
    uploaded = {upload.workflow.id: upload.workflow for upload in uploads}

    def deploy(tx: Transaction) -> list[tuple[_Registered, registering.Change]]:
        registering.lock(tx, app_id)
        if faults := registering.secrets_faults(tx, app_id, uploads):
            problems = {index: [fault.message] for index, fault in faults.items()}
            raise invalid_files(problems, faults[min(faults)].code)
        unwanted = _all_but(tx, app_id, uploaded.keys()) if body["prune"] else []
        with tx.savepoint(keep=not body["dry_run"]):
            changes = registering.apply(tx, shared.engine.catalog, app_id, actor, uploads, unwanted)
            return [(_registered(shared, tx, version), change) for version, change in changes]

    items = [
        _with_warnings(registered, uploaded.get(registered.view["id"])) | {"change": change}
        for registered, change in shared.store.write(deploy, ALONE)
    ]
    return reply({"items": items})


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
            "pauseChanges": pause_changes(tx, app_id, workflow_id),
        }

    return reply(_prefixed(shared.store.read(read), request.script_root))


@routes.declare("DELETE", WORKFLOW, DEPLOY, {204: None})
def delete_workflow(app_id: str, workflow_id: str) -> Response:
    """Start no more runs of a workflow. Those under way go on."""
    catalog = services().engine.catalog

    def delete(tx: Transaction) -> None:
        registering.lock(tx, app_id)
        registering.delete(tx, catalog, app_id, workflow_id)

    services().store.write(delete)
    return no_content()


def _all_but(tx: Transaction, app_id: str, kept: Collection[str]) -> list[str]:
    heads = workflows.heads(tx, app_id, after="", limit=len(kept) + MAX_DEPLOYED + 1)
    others = [head.workflow for head in heads if head.workflow not in kept]
    if len(others) > MAX_DEPLOYED:
        problem = f"would delete more than {MAX_DEPLOYED} workflows. Delete some singly first."
        raise Invalid.field("prune", problem)
    return others


def _trigger_path(shared: Services, tx: Transaction, version: Version) -> str | None:
    workflow = version.workflow
    if workflow.trigger is None:
        return None
    if hooks.version_id(tx, version.app_id, workflow.id) == version.id:
        return hook_address(version.app_id, workflow.trigger)
    mount = shared.receiver.file_mounts.get(workflow.trigger.path)
    is_mounted = mount and any(each.id == version.id for each in mount.versions)
    return mount.address if mount and is_mounted else None


def _prefixed(workflow: dict[str, Json], prefix: str) -> dict[str, Json]:
    """It is given the request's prefix, since a transaction does not see the request."""
    path = workflow["triggerPath"]
    return workflow | {"triggerPath": path and prefix + path}


def _registration(shared: Services, tx: Transaction, version: Version) -> dict[str, Json]:
    path = _trigger_path(shared, tx, version)
    return {"id": version.workflow.id, "version": version.number, "triggerPath": path}


def _registered(shared: Services, tx: Transaction, version: Version) -> _Registered:
    trigger = version.workflow.trigger
    fetches_keys = trigger is not None and KEYS_OPTION in trigger.auth_options
    is_trusted = fetches_keys and registering.is_by_operator(tx, version)
    return _Registered(_registration(shared, tx, version), is_trusted)


def _with_warnings(registered: _Registered, uploaded: model.Workflow | None) -> dict[str, Json]:
    """After the transaction, since it asks the egress policy. A deleted workflow has no upload."""
    warnings = [*uploaded.warnings] if uploaded else []
    trigger = uploaded.trigger if uploaded else None
    if warning := keys_warning(services().guard, trigger, trusted=registered.is_trusted):
        warnings.append(warning)
    return _prefixed(registered.view, request.script_root) | {"warnings": warnings}


def _summary(shared: Services, tx: Transaction, version: Version) -> dict[str, Json]:
    workflow = version.workflow
    schedule = schedules.get(tx, version.app_id, schedules.OF_A_FILE + workflow.id)
    registration = _registration(shared, tx, version)
    return registration | {
        "description": workflow.description,
        "secrets": _secrets(version, registration["triggerPath"]),
        "nextRunAt": format_optional_time(schedule.next_at if schedule else None),
        "pausedSteps": _paused_steps(tx, version),
    }


def _secrets(version: Version, address: str | None) -> list[Json]:
    """Those that its address is verified with. A file that is served reads the environment."""
    trigger = version.workflow.trigger
    if trigger is None or address is None:
        return []
    source = "app" if address == hook_address(version.app_id, trigger) else "environment"
    names = dict.fromkeys(secret_names(trigger.auth_options).values())
    return [{"name": name, "source": source} for name in names]


def _paused_steps(tx: Transaction, version: Version) -> list[str]:
    app_id = version.app_id
    of_app = tx.remember((pauses.of_app, app_id), lambda: pauses.of_app(tx, app_id))
    return [pause.step for pause in of_app if pause.workflow == version.workflow.id]
