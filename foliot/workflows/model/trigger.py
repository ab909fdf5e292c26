"""A workflow's trigger: its address, and what it does with a delivery."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from foliot.common.jsontext import Json
from foliot.workflows.model.filters import FilterCondition
from foliot.workflows.model.paths import Path

CREDENTIAL_HEADERS = frozenset({"authorization", "proxy-authorization", "cookie"})
"""Dropped from every delivery once it is verified, so no trigger can read them."""


@dataclass(frozen=True)
class Dedup:
    id_from: Path
    ttl_minutes: int = 60
    on_missing_id: Literal["skip", "reject"] = "skip"


@dataclass(frozen=True, kw_only=True)
class Trigger:
    path: str
    auth_mode: str
    auth_options: Mapping[str, Json]
    """The keys under `auth:` besides `mode`, as written."""
    filter: tuple[FilterCondition, ...] = ()
    dedup: Dedup | None = None
    params_map: Mapping[str, Path]
