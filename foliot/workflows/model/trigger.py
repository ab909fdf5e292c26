"""A workflow's trigger: its address, and what it does with a delivery."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from foliot.common.jsontext import Json
from foliot.plugin import Reply
from foliot.workflows.model.filters import FilterCondition
from foliot.workflows.model.paths import Path

REFUSAL_STATUSES = (401, 403)
CREDENTIAL_HEADERS = frozenset({"authorization", "proxy-authorization", "cookie"})
"""Dropped from every delivery once it is verified, so no trigger can read them."""


@dataclass(frozen=True)
class Dedup:
    id_from: Path
    ttl_minutes: int = 60
    on_missing_id: Literal["skip", "reject"] = "skip"


@dataclass(frozen=True, kw_only=True)
class FollowUp:
    """A later event about runs that exist, which signals or cancels them."""

    filter: tuple[FilterCondition, ...]
    match: Mapping[str, Path]
    """Where the delivery has the value of each label."""
    signal: str | None
    """None for a cancel."""
    payload: Path | None = None
    keep_minutes: int = 0


@dataclass(frozen=True)
class Manners:
    """The keys that say how a sender is answered. What is None is left to the auth mode."""

    reply: Reply | None = None
    refusal_status: int | None = None
    media_types: frozenset[str] = frozenset()
    """Read as JSON, besides those of the mode."""
    url_check: bool | None = None


@dataclass(frozen=True, kw_only=True)
class Trigger:
    path: str
    shared: bool = False
    auth_mode: str
    auth_options: Mapping[str, Json]
    """The keys under `auth:` besides `mode`, as written."""
    manners: Manners = Manners()
    filter: tuple[FilterCondition, ...] = ()
    dedup: Dedup | None = None
    params_map: Mapping[str, Path]
    follow_ups: tuple[FollowUp, ...] = ()
