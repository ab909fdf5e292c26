"""Workflows registered through the API, which answer under /hooks with their app's secrets."""

from collections.abc import Collection, Mapping, Sequence
from itertools import product

from foliot.access import actors
from foliot.access.secrets.vault import CannotOpen, Vault
from foliot.engine.catalog import Catalog, Version
from foliot.errors import Conflict, Invalid, StartupError, Unavailable
from foliot.extensions.trigger_auth import Verifier, secret_names, secret_problem
from foliot.plugin import AuthMode
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.tenants import workflows
from foliot.store.triggers import hooks, trigger_secrets
from foliot.triggers.collisions import collisions
from foliot.triggers.lookups import Lookups
from foliot.triggers.mounts import Mount, hook_address
from foliot.triggers.secrets import open_secret
from foliot.web.addresses import HOOKS
from foliot.workflows.model.trigger import Trigger
from foliot.workflows.model.workflow import Workflow

_MAX_CACHED = 1024


class Hooks:
    def __init__(
        self, store: Store, catalog: Catalog, vault: Vault, modes: Mapping[str, AuthMode]
    ) -> None:
        self._store = store
        self._catalog = catalog
        self._vault = vault
        self._modes = modes
        self._lookups = Lookups(store)
        self._built: dict[str, tuple[hooks.Found, Mount]] = {}

    def find(self, address: str) -> Mount | None:
        """Asks the database each time, so that a change holds at once on every process."""
        found = self._lookups.find(address)
        cached = self._built.get(address)
        if cached and cached[0] == found:
            return cached[1]
        self._built.pop(address, None)
        if found is None:
            return None
        mount = self._mount(found)
        if len(self._built) >= _MAX_CACHED:
            self._built.clear()
        self._built[address] = found, mount
        return mount

    def _mount(self, found: hooks.Found) -> Mount:
        def read(tx: Transaction) -> tuple[list[Version], list[str]]:
            versions = [self._catalog.version(tx, each) for each in found.version_ids]
            return versions, [workflows.version(tx, each).created_by for each in found.version_ids]

        versions, authors = self._store.read(read)
        versions.sort(key=lambda version: version.workflow.id)
        trigger = versions[0].workflow.trigger
        assert trigger is not None
        return Mount(
            tuple(versions),
            self._verifier(versions[0].app_id, trigger, found),
            found.workspace_id,
            found.secrets_revision,
            by_operator=any(actors.kind(author) == "operator" for author in authors),
        )

    def bind(self, trigger: Trigger, secret_sets: list[dict[str, str]]) -> Verifier | str:
        """A stored trigger may have outlived its plugin; the result then says so."""
        mode = self._modes.get(trigger.auth_mode)
        if mode is None:
            return f"the plugin for auth mode '{trigger.auth_mode}' is not installed on this server"
        try:
            return Verifier(mode, trigger.auth_options, secret_sets)
        except StartupError as error:
            return str(error)

    def _verifier(self, app_id: str, trigger: Trigger, found: hooks.Found) -> Verifier | str:
        stored = {secret.name: secret for secret in found.secrets}
        values: dict[str, list[str]] = {}
        for key, name in secret_names(trigger.auth_options).items():
            if name not in stored:
                return f"the trigger secret '{name}' has been deleted; set it again"
            sealed = filter(None, (stored[name].current, stored[name].previous))
            try:
                values[key] = [open_secret(self._vault, app_id, name, each) for each in sealed]
            except CannotOpen:
                if not self._store.read(self._vault.fits):
                    # Not 403, so that the sender tries again.
                    raise Unavailable("The master key was replaced; restart this server.") from None
                return f"the trigger secret '{name}' is damaged; set it again"
        sets = [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]
        return self.bind(trigger, sets)

    def secrets_fault(self, app_id: str, trigger: Trigger) -> Invalid | None:
        """What stops this trigger from being registered with the app's secrets as they are."""
        for key, name in secret_names(trigger.auth_options).items():
            field = f"trigger/auth/{key}_from"
            value = self._current_value(app_id, name)
            if value is None:
                problem = (
                    f"this app has no trigger secret '{name}'. "
                    f"Set it first, with PUT /apps/{app_id}/trigger-secrets/{name}."
                )
                return Invalid.field(field, problem, code="secret_missing")
            if unfit := secret_problem(self._modes.get(trigger.auth_mode), value):
                return Invalid.field(field, f"the trigger secret '{name}' {unfit}")
        return None

    def check_value(self, app_id: str, name: str, value: str) -> None:
        """Raise `Invalid` unless the value suits every workflow that names this secret."""
        if problem := secret_problem(None, value):
            raise Invalid.field("value", problem)

        def users(tx: Transaction) -> list[Version]:
            found = hooks.using_secret(tx, app_id, name)
            return [self._catalog.version(tx, hook.version_id) for hook in found]

        for workflow in (version.workflow for version in self._store.read(users)):
            assert workflow.trigger is not None
            if problem := secret_problem(self._modes.get(workflow.trigger.auth_mode), value):
                raise Invalid.field("value", f"{problem} (workflow '{workflow.id}' uses it)")

    def _current_value(self, app_id: str, name: str) -> str | None:
        def read(tx: Transaction) -> str | None:
            self._vault.confirm(tx)
            row = trigger_secrets.get(tx, app_id, name)
            return None if row is None else open_secret(self._vault, app_id, name, row.sealed)

        return self._store.read(read)


def require_free_addresses(
    tx: Transaction,
    catalog: Catalog,
    app_id: str,
    workflows: Sequence[Workflow],
    deleted: Collection[str] = (),
) -> None:
    """Judge the app's addresses as they will be with these workflows mounted, and those deleted.

    The caller holds the lock on the app's workflows.
    """
    leaving = {*deleted, *(workflow.id for workflow in workflows)}
    addresses = {hook_address(app_id, each.trigger) for each in workflows if each.trigger}
    staying = [
        catalog.version(tx, hook.version_id).workflow
        for address in sorted(addresses)
        for hook in hooks.at(tx, address)
        if hook.workflow not in leaving
    ]
    advice = ". Give one of them another trigger path, or let both say 'shared: true'."
    for problem in collisions([*staying, *workflows], HOOKS + app_id, advice):
        raise Conflict(problem, code="path_collision")


def remount(tx: Transaction, *versions: Version) -> None:
    """Put each version in the place of whichever of its workflow answered before."""
    for version in versions:
        hooks.remove(tx, version.app_id, version.workflow.id)
    for version in versions:
        app_id, workflow = version.app_id, version.workflow
        if trigger := workflow.trigger:
            names = secret_names(trigger.auth_options).values()
            hooks.add(tx, app_id, workflow.id, version.id, hook_address(app_id, trigger), names)
