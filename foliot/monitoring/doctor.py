"""The checks of `foliot doctor`. They change nothing, and connect to nothing but the database."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack

from peewee import Database

from foliot import startup
from foliot.access.secrets import instance
from foliot.access.secrets.master_key import find_key
from foliot.access.sign_in import ways
from foliot.common import jsontext
from foliot.common.environment import variable
from foliot.common.findings import Finding
from foliot.egress.checkup import check_handlers
from foliot.egress.guard import Guard, build_guard
from foliot.errors import StartupError
from foliot.extensions.registry import Plugins, load_plugins
from foliot.monitoring.tracing import switch as tracing
from foliot.settings import Settings, read_prefix
from foliot.store.db.database import dialect_for
from foliot.store.db.dialect import Dialect
from foliot.store.db.faults import explained
from foliot.store.maintenance import checkup, migrate
from foliot.store.maintenance.contents import contents_of
from foliot.workflows.files import WorkflowFile
from foliot.workflows.loading.build import build_workflow


def examine() -> Iterator[tuple[str, Finding]]:
    """Each finding with its topic. A check is left out if what it needs is broken."""
    faults = list(_bad_variables())
    yield from _under("settings", lambda: [*faults, *_warnings(startup.variable_warnings())])
    if faults:
        return
    with ExitStack() as connections:
        doctor = _Doctor(Settings.from_environ(), connections)
        yield from _under("plugins", doctor.plugins)
        yield from _under("settings", doctor.settings)
        yield from _under("settings", doctor.instance_folder)
        yield from _under("workflows", doctor.workflow_files)
        yield from _under("database", doctor.database)
        yield from _under("keys", doctor.master_key)
        yield from _under("keys", doctor.tokens)
        yield from _under("sign-in", doctor.sign_in)
        yield from _under("triggers", doctor.triggers)
        yield from _under("workflows", doctor.schedules)
        yield from _under("handlers", doctor.handlers)


def _under(topic: str, check: Callable[[], Iterable[Finding]]) -> Iterator[tuple[str, Finding]]:
    try:
        with explained("this could not be checked"):
            for finding in check():
                yield topic, finding
    except StartupError as error:
        yield topic, Finding("problem", str(error))


def _bad_variables() -> Iterator[Finding]:
    """One at a time, because a start names only the first."""
    for name in startup.VARIABLES:
        try:
            Settings.from_environ({name: os.environ.get(name, "")})
        except StartupError as error:
            yield Finding("problem", str(error))


def _warnings(texts: Iterable[str]) -> Iterator[Finding]:
    return (Finding("warning", text) for text in texts)


class _Doctor:
    """Each check keeps what it found sound for those after it."""

    def __init__(self, settings: Settings, connections: ExitStack) -> None:
        self._settings = settings
        self._connections = connections
        self._plugins: Plugins | None = None
        self._dialect: Dialect | None = None
        self._guard: Guard | None = None
        self._db: Database | None = None
        self._is_current = False
        self._files: list[WorkflowFile] | None = None if settings.workflows else []

    def plugins(self) -> Iterator[Finding]:
        self._plugins = plugins = load_plugins()
        yield Finding("ok", f"auth modes: {', '.join(sorted(plugins.auth_modes))}")
        yield Finding("ok", f"egress policies: {', '.join(sorted(plugins.egress_policies))}")

    def settings(self) -> Iterator[Finding]:
        settings = self._settings
        self._dialect = dialect_for(settings)
        if self._plugins:
            signs = startup.production_signs(settings, self._dialect, [settings.host])
            self._guard = build_guard(settings, self._plugins, production_signs=signs)
            startup.check_handler_url(settings, self._guard)
        given = [name for name in startup.VARIABLES if variable(name)]
        yield Finding("ok", ", ".join(given) or "all are at their defaults")
        if finding := tracing.check():
            yield finding
        if settings.no_dispatch:
            yield Finding("warning", "FOLIOT_NO_DISPATCH is set, so this server sends no tasks")
        if prefix := read_prefix():
            yield Finding("ok", f"every address begins with {prefix} (SCRIPT_NAME)")

    def instance_folder(self) -> Iterator[Finding]:
        folder = self._settings.instance_dir.absolute()
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        if self._dialect and not (nearest.is_dir() and os.access(nearest, os.W_OK)):
            yield Finding(
                "problem" if self._dialect.single_machine else "warning",
                f"{folder} (FOLIOT_INSTANCE_DIR) is not a folder that this user can write to",
            )

    def workflow_files(self) -> Iterator[Finding]:
        if self._plugins and self._settings.workflows:
            self._files = files = startup.read_files(self._settings, self._plugins)
            yield Finding("ok", ", ".join(file.workflow.id for file in files))
            yield from _warnings(startup.file_warnings(files, self._guard))
            yield from _warnings(startup.secret_warnings(files))

    def database(self) -> Iterator[Finding]:
        if not (dialect := self._dialect):
            return
        yield from checkup.check_library(dialect)
        yield from _warnings(dialect.check_address())
        db = self._connections.enter_context(checkup.opened(dialect, self._settings.instance_dir))
        with explained(f"cannot use {dialect.description}"):
            if db:
                yield from checkup.check_storage(dialect, db, self._settings.workers)
            if not (db and migrate.applied(db)):
                yield Finding("warning", f"{dialect.description} is new: a start will set it up")
                return
            pending = migrate.pending(db, dialect.description)
        self._db, self._is_current = db, not pending
        if pending:
            yield Finding("warning", f"the next start will apply {', '.join(pending)}")
        else:
            yield Finding("ok", "its schema is this release's")

    def master_key(self) -> Iterator[Finding]:
        if not (dialect := self._dialect):
            return
        instance.require_key_source(self._settings, single_machine=dialect.single_machine)
        if not (self._db and (check := contents_of(self._db, dialect.description).key_check)):
            return
        key = find_key(self._settings, check, dialect.description)
        yield Finding("ok", f"{key.place} is this database's master key")
        if key.file:
            yield from checkup.check_privacy(key.file)
        for owner, sealed in checkup.sealed_values(self._db) if self._is_current else ():
            if not key.opens(sealed):
                yield Finding("problem", f"it does not open {owner}. Replace that secret.")

    def tokens(self) -> Iterator[Finding]:
        settings = self._settings
        file = settings.instance_dir / instance.OPERATOR_TOKEN_FILE
        if not settings.operator_tokens:
            if self._dialect and not self._dialect.single_machine:
                yield Finding(
                    "warning", "FOLIOT_OPERATOR_TOKENS is not set, so each node makes its own token"
                )
            if not file.exists():
                return
            yield from checkup.check_privacy(file)
        tokens = instance.operator_tokens(settings)
        yield Finding("ok", f"operator tokens: {', '.join(tokens)}")
        for name, token in settings.readonly_tokens.items():
            if token in tokens.values():
                yield Finding("problem", f"FOLIOT_READONLY_TOKENS gives '{name}' an operator token")

    def sign_in(self) -> Iterator[Finding]:
        yield from _warnings(ways.check(self._settings))
        for way in ways.switched_on(self._settings):
            yield from (Finding("ok", fact) for fact in way.facts(self._settings, read_prefix()))

    def triggers(self) -> Iterator[Finding]:
        if not (self._db and self._is_current and self._plugins):
            return
        for app_id, workflow, document in checkup.hook_documents(self._db):
            trigger = build_workflow(jsontext.load(document)).trigger
            if trigger and trigger.auth_mode not in self._plugins.auth_modes:
                yield Finding(
                    "problem",
                    f"{app_id}/{workflow} needs the auth mode '{trigger.auth_mode}'. "
                    "Install its plugin.",
                )
        for app_id, workflow, name in checkup.missing_trigger_secrets(self._db):
            yield Finding(
                "problem", f"{app_id}/{workflow} needs the trigger secret '{name}'. Set it again."
            )

    def schedules(self) -> Iterator[Finding]:
        if self._db and self._is_current and self._files is not None:
            yield from _warnings(startup.schedule_warnings(self._db, self._settings, self._files))

    def handlers(self) -> Iterable[Finding]:
        urls = checkup.handler_urls(self._db) if self._db else {}
        if self._settings.handler_url:
            urls[self._settings.app] = self._settings.handler_url
        return check_handlers(self._guard, urls) if self._guard else ()
