"""Finds the installed plugins, and checks what they provide before anything relies on it."""

import inspect
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from difflib import get_close_matches
from importlib.metadata import Distribution, entry_points
from typing import Generic, TypeVar

import pluggy
from marshmallow import Schema

from foliot.errors import StartupError
from foliot.extensions.replies import reply_problem
from foliot.plugin import AuthMode, EgressPolicy
from foliot.workflows.model.trigger import REFUSAL_STATUSES

GROUP = "foliot"
HOOKS = ("foliot_auth_modes", "foliot_egress_policies")

_OWN_PACKAGE = "foliot_plugins."
# Release 0.1.0 left these names free, so a plugin that has one of them keeps it.
_YIELDED_NAMES = frozenset({"discord", "jwt", "meta", "paddle", "sendgrid", "zoom"})

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
_Provided = TypeVar("_Provided", AuthMode, EgressPolicy)
_hookspec = pluggy.HookspecMarker(GROUP)


class _Hooks:
    @_hookspec
    def foliot_auth_modes(self) -> list[AuthMode]:
        raise NotImplementedError

    @_hookspec
    def foliot_egress_policies(self) -> list[EgressPolicy]:
        raise NotImplementedError


@dataclass(frozen=True)
class Origin:
    entry_point: str
    module: str
    distribution: str
    version: str

    def __str__(self) -> str:
        return f"'{self.entry_point}' ({self.module}, from {self.distribution} {self.version})"


@dataclass(frozen=True)
class Plugins:
    """Every mapping is keyed by the name of the mode or policy."""

    auth_modes: Mapping[str, AuthMode]
    egress_policies: Mapping[str, EgressPolicy]
    auth_mode_origins: Mapping[str, Origin]
    egress_policy_origins: Mapping[str, Origin]


class _Fault(Exception):
    """A plugin that runs, but breaks a rule of the interface."""


class _Catalogue(Generic[_Provided]):
    """What all plugins return from one hook."""

    def __init__(self, hook: pluggy.HookCaller, base: type, noun: str) -> None:
        self._hook, self._base, self._noun = hook, base, noun
        self.items: dict[str, _Provided] = {}
        self.origins: dict[str, Origin] = {}

    def collect(self, origins: Mapping[str, Origin], check: Callable[[_Provided], None]) -> None:
        # One implementation at a time, because a joint call does not say who gave what.
        for implementation in self._hook.get_hookimpls():
            origin = origins[implementation.plugin_name]
            with _blaming(origin, f"failed in {self._hook.name}()"):
                provided = implementation.function()
                if not isinstance(provided, list | tuple):
                    raise _Fault(
                        f"must return a list from {self._hook.name}(), "
                        f"not {type(provided).__name__}"
                    )
                for item in provided:
                    self._add(item, origin)
                    check(item)

    def _add(self, item: _Provided, origin: Origin) -> None:
        if not isinstance(item, self._base):
            got = f"the class {item.__name__}" if inspect.isclass(item) else type(item).__name__
            raise _Fault(
                f"must list instances of {self._base.__name__} in {self._hook.name}(), not {got}"
            )
        name = getattr(item, "name", None)
        if not isinstance(name, str) or not _NAME.fullmatch(name):
            raise _Fault(
                f"must give {type(item).__name__} a name of 1 to 64 letters, digits, "
                "'_', '.' or '-'"
            )
        if name in _YIELDED_NAMES and name in self.items:
            if origin.module.startswith(_OWN_PACKAGE):
                return
            if self.origins[name].module.startswith(_OWN_PACKAGE):
                del self.items[name]
        if name in self.items:
            raise _Fault(
                f"provides the {self._noun} '{name}', and so does plugin {self.origins[name]}"
            )
        self.items[name] = item
        self.origins[name] = origin


def load_plugins() -> Plugins:
    """Raises `StartupError`, naming the plugin, unless every one of them is sound."""
    manager = pluggy.PluginManager(GROUP)
    manager.add_hookspecs(_Hooks)
    origins: dict[str, Origin] = {}
    releases: dict[Distribution, tuple[str, str]] = {}
    # pluggy's own loader skips an entry point whose name another distribution has used.
    for entry in sorted(entry_points(group=GROUP), key=lambda entry: (entry.name, entry.value)):
        assert entry.dist is not None
        if entry.dist not in releases:  # Reading a distribution's metadata is slow.
            metadata = entry.dist.metadata
            releases[entry.dist] = metadata["Name"], metadata["Version"]
        origin = Origin(entry.name, entry.value, *releases[entry.dist])
        origins[str(origin)] = origin
        with _blaming(origin, "could not be loaded"):
            _register(manager, entry.load(), str(origin))

    modes = _Catalogue[AuthMode](manager.hook.foliot_auth_modes, AuthMode, "auth mode")
    modes.collect(origins, _check_mode)
    policies = _Catalogue[EgressPolicy](
        manager.hook.foliot_egress_policies, EgressPolicy, "egress policy"
    )
    policies.collect(origins, _check_policy)
    return Plugins(modes.items, policies.items, modes.origins, policies.origins)


@contextmanager
def _blaming(origin: Origin, failure: str) -> Iterator[None]:
    remedy = "Fix or uninstall it."
    try:
        yield
    except _Fault as fault:
        raise StartupError(f"plugin {origin} {fault}. {remedy}") from None
    except (Exception, SystemExit) as error:
        cause = f"{type(error).__name__}: {error}"
        raise StartupError(f"plugin {origin} {failure} ({cause}). {remedy}") from error


def _register(manager: pluggy.PluginManager, plugin: object, name: str) -> None:
    manager.register(plugin, name)
    implemented = [hook.name for hook in manager.get_hookcallers(plugin) or ()]
    for hook in implemented:
        if hook not in HOOKS:
            nearest = get_close_matches(hook, HOOKS, n=1, cutoff=0)[0]
            raise _Fault(f"implements {hook}(), which is not a hook; the nearest is {nearest}()")
    for hook in HOOKS:
        if hasattr(plugin, hook) and hook not in implemented:
            raise _Fault(f"has {hook}() without the @hookimpl decorator")
    if not implemented:
        raise _Fault(f"implements no hook; the hooks are {' and '.join(HOOKS)}")


def _check_mode(mode: AuthMode) -> None:
    if not isinstance(mode.Config(), Schema):
        raise _Fault(f"must make the Config of '{mode.name}' a marshmallow Schema")
    for attribute, spell in (("media_types", str.lower), ("methods", str.upper)):
        values = getattr(mode, attribute)
        listed = isinstance(values, Collection) and not isinstance(values, str)
        if not (listed and values and all(value == spell(value) for value in values)):
            raise _Fault(
                f"must make {attribute} of '{mode.name}' a tuple of {spell.__name__}-case text, "
                f"such as {getattr(AuthMode, attribute)}"
            )
    if mode.refusal_status not in REFUSAL_STATUSES:
        raise _Fault(f"must make refusal_status of '{mode.name}' 401 or 403")
    if isinstance(mode.handshake_secrets, str):
        raise _Fault(f"must make handshake_secrets of '{mode.name}' a tuple of names")
    if mode.default_reply is not None and (
        problem := reply_problem(mode.default_reply, success_only=True)
    ):
        raise _Fault(f"has {problem} in default_reply of '{mode.name}'")


def _check_policy(policy: EgressPolicy) -> None:
    if not isinstance(policy.development_only, bool):
        raise _Fault(f"must make development_only of '{policy.name}' True or False")
