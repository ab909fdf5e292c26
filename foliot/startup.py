"""What happens once for each start of a server, before any worker answers."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from difflib import get_close_matches
from typing import NamedTuple, TypedDict

from peewee import Database

from foliot.access.callers import Callers
from foliot.access.secrets import instance
from foliot.access.secrets.app_credentials import create_app
from foliot.access.secrets.vault import Vault
from foliot.access.sign_in import ways
from foliot.common import environment, logs
from foliot.egress.guard import Guard, build_guard
from foliot.engine.catalog import Catalog
from foliot.engine.kinds.table import KINDS
from foliot.errors import Conflict, StartupError
from foliot.extensions.registry import Plugins, load_plugins
from foliot.extensions.trigger_auth import secret_names
from foliot.plugin import Refused
from foliot.settings import PREFIX_VARIABLE, Settings, is_loopback, read_prefix, variable_name
from foliot.store.db.database import Store, dialect_for
from foliot.store.db.dialect import Dialect
from foliot.store.db.transaction import Transaction
from foliot.store.flow import schedules
from foliot.store.maintenance.migrate import migrate
from foliot.store.tenants import apps
from foliot.triggers.documents import keys_warning
from foliot.triggers.mounts import check_addresses, file_verifier
from foliot.workflows.files import WorkflowFile, read_workflow_files, shown
from foliot.workflows.loading.reading import source_text

log = logging.getLogger(__name__)

FILE_ACTOR = "server:file"
VARIABLES = [variable_name(setting) for setting in Settings.__dataclass_fields__]
_READ_BY_LIBPQ = ("PGHOST", "PGPORT", "PGDATABASE", "PGUSER", "PGPASSWORD")


class Prepared(TypedDict):
    """What every worker of this server needs to know, as JSON values."""

    file_versions: list[int]


class Checked(NamedTuple):
    dialect: Dialect
    guard: Guard
    files: list[WorkflowFile]


def check(settings: Settings, bind_hosts: Sequence[str]) -> Checked:
    """Whatever can be checked without the database. It writes nothing."""
    logs.configure()
    for warning in variable_warnings():
        log.warning("%s", warning)
    read_prefix()
    plugins = load_plugins()
    dialect = dialect_for(settings)
    guard = build_guard(
        settings, plugins, production_signs=production_signs(settings, dialect, bind_hosts)
    )
    check_handler_url(settings, guard)
    files = read_files(settings, plugins)
    for warning in (*secret_warnings(files), *ways.check(settings)):
        log.warning("%s", warning)
    instance.require_key_source(settings, single_machine=dialect.single_machine)
    return Checked(dialect, guard, files)


def prepare(settings: Settings, *, bind_hosts: Sequence[str]) -> Prepared:
    dialect, guard, files = check(settings, bind_hosts)
    with closing(Store(dialect)) as store:
        migrate_database(settings, dialect)
        vault = instance.open_vault(settings, store)
        versions = store.write(lambda tx: _register(tx, settings, vault, files))
        if files:
            _warn(settings, guard, files, store.read(lambda tx: apps.handler(tx, settings.app).url))
        with closing(dialect.connection(writes=False)) as db:
            for warning in schedule_warnings(db, settings, files):
                log.warning("%s: %s", _command(settings), warning)
        if token := instance.generate_operator_token(settings):
            kept_in = settings.instance_dir / instance.OPERATOR_TOKEN_FILE
            print(f"Operator token (shown once, and kept in {kept_in}): {token}", flush=True)
        Callers(store, settings)  # It refuses unusable tokens here, and not in each worker.
    return {"file_versions": versions}


def migrate_database(
    settings: Settings, dialect: Dialect, tell: Callable[[str], None] = log.info
) -> list[str]:
    if dialect.single_machine:
        instance.make_folder(settings)
    return migrate(dialect, tell)


def _command(settings: Settings) -> str:
    return "listen" if settings.listen_only else "serve"


def production_signs(settings: Settings, dialect: Dialect, bind_hosts: Sequence[str]) -> list[str]:
    signs = [f"it listens on {host}" for host in bind_hosts if not is_loopback(host)]
    if settings.env in ("production", "prod"):
        signs.append(f"FOLIOT_ENV is {settings.env}")
    if dialect.is_remote:
        signs.append("its database is on another host")
    return signs + ways.production_signs(settings)


def variable_warnings() -> Iterator[str]:
    """Of variables that are accepted or ignored, though probably not as someone intended."""
    yield from environment.name_warnings([*VARIABLES, *_READ_BY_LIBPQ, PREFIX_VARIABLE])
    yield from environment.damage_warnings(
        {name: environment.variable(name) for name in VARIABLES}
        | {name: os.environ.get(name, "") for name in _READ_BY_LIBPQ}
    )
    ours = variable_name("")
    known = [name.removeprefix(ours) for name in VARIABLES]
    # Only near misses: clients, trigger secrets and Kubernetes have such variables too.
    for name in sorted(os.environ.keys() - {*VARIABLES}):
        meant = name.removesuffix("_FILE")
        if name.startswith(ours) and (meant == name or meant not in os.environ):
            for near in get_close_matches(meant.removeprefix(ours), known, n=1, cutoff=0.85):
                yield f"{name} is not a setting. Did you mean {ours}{near}?"


def file_warnings(files: list[WorkflowFile], guard: Guard | None) -> Iterator[str]:
    for file in files:
        yield from file.warnings
        if guard and (warning := keys_warning(guard, file.workflow.trigger, trusted=True)):
            yield f"{shown(file.path)}: {warning}"


def secret_warnings(files: list[WorkflowFile]) -> Iterator[str]:
    """A trigger secret may be any text, so it is never tidied as a setting is."""
    triggers = filter(None, (file.workflow.trigger for file in files))
    names = {name for trigger in triggers for name in secret_names(trigger.auth_options).values()}
    return environment.damage_warnings({name: os.environ[name] for name in sorted(names)})


def schedule_warnings(db: Database, settings: Settings, files: list[WorkflowFile]) -> Iterator[str]:
    """They are not ended, since another server on this database may be given the file."""
    given = {(settings.app, file.workflow.id) for file in files}
    for app_id, workflow in schedules.ticking_from(db, FILE_ACTOR):
        if (app_id, workflow) not in given:
            yield (
                f"the schedule of workflow '{workflow}' still starts runs, though its file is not "
                "given to this server. Unless another server has the file, end it with: "
                f"foliot workflows delete {workflow} --app {app_id}"
            )


def check_handler_url(settings: Settings, guard: Guard) -> None:
    try:
        if settings.handler_url:
            guard.check_url(settings.handler_url, trusted=True)
    except Refused as refusal:
        raise StartupError(f"--handler-url (FOLIOT_HANDLER_URL) {refusal}") from None


def read_files(settings: Settings, plugins: Plugins) -> list[WorkflowFile]:
    files = read_workflow_files(settings.workflows, plugins.auth_modes)
    workflows = [file.workflow for file in files]
    if settings.listen_only and not any(workflow.trigger for workflow in workflows):
        raise StartupError("no workflows with a trigger: block to mount.")
    with _naming_the_command(settings):
        check_addresses(workflows, listen_only=settings.listen_only)
        for workflow in workflows:
            if workflow.trigger:
                file_verifier(workflow.id, workflow.trigger, plugins.auth_modes, os.environ)
    return files


@contextmanager
def _naming_the_command(settings: Settings) -> Iterator[None]:
    try:
        yield
    except StartupError as error:
        raise StartupError(f"{_command(settings)}: {error}") from None


def _register(
    tx: Transaction, settings: Settings, vault: Vault, files: list[WorkflowFile]
) -> list[int]:
    if not files and not settings.handler_url:
        return []
    tx.lock("registering files")
    if apps.get(tx, settings.app) is None:
        try:
            create_app(tx, vault, app_id=settings.app, name=settings.app)
        except Conflict as taken:
            raise StartupError(f"--app (FOLIOT_APP): {taken} Choose another name.") from None
    if settings.handler_url:
        apps.update(tx, settings.app, handler_url=settings.handler_url)
    catalog = Catalog(KINDS)
    registered = (
        catalog.register(tx, settings.app, file.workflow, source_text(file.source), FILE_ACTOR)
        for file in files
    )
    return [version.id for version, _ in registered]


def _warn(
    settings: Settings, guard: Guard, files: list[WorkflowFile], handler_url: str | None
) -> None:
    command = _command(settings)
    for text in file_warnings(files, guard):
        log.warning("%s: %s", command, text)
    for workflow in (file.workflow for file in files):
        if workflow.trigger and workflow.trigger.auth_mode == "none":
            log.warning(
                "%s: workflow '%s' uses auth.mode 'none' — webhook verification is DISABLED "
                "for path '%s'. Use only on a trusted network.",
                command,
                workflow.id,
                workflow.trigger.path,
            )
    if not any(file.workflow.has_push_steps for file in files):
        return
    if handler_url is None:
        log.warning(
            "%s: app '%s' has no handler, so runs with push steps will fail to start. "
            "Give it one with --handler-url.",
            command,
            settings.app,
        )
    elif warning := guard.foresee(handler_url):
        log.warning("%s: %s", command, warning)
