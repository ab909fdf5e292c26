"""All the trigger secrets of each app, opened, so that no header with one in it is stored."""

import time
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from foliot.access.secrets.vault import CannotOpen, Vault
from foliot.extensions.secret_texts import SecretTexts
from foliot.store.db.database import Store
from foliot.store.models.triggers import TriggerSecret
from foliot.store.triggers import trigger_secrets
from foliot.triggers.mounts import Mount
from foliot.triggers.secrets import open_secret

_MAX_CACHED = 1024
_TRUSTED_SECONDS = 1
"""For a file's address, which is found without the database: how long before it looks again."""


class _Opened(NamedTuple):
    revision: int
    read_at: float
    texts: SecretTexts


class AppSecrets:
    def __init__(self, store: Store, vault: Vault, file_mounts: Iterable[Mount]) -> None:
        self._store = store
        self._vault = vault
        self._opened: dict[str, _Opened] = {}
        self._of_files = [
            (mount.app_id, value)
            for mount in file_mounts
            if not isinstance(mount.verifier, str)
            for value in mount.verifier.secrets.values
        ]

    def of(self, app_id: str, revision: int | None = None) -> SecretTexts:
        """Give the `revision` if it has just been read."""
        opened, now = self._opened.get(app_id), time.monotonic()
        if revision is None:
            if opened and now - opened.read_at < _TRUSTED_SECONDS:
                return opened.texts
            revision = self._store.look_up(lambda tx: trigger_secrets.revision(tx, app_id))
        if opened and opened.revision == revision:
            texts = opened.texts
        else:
            texts = SecretTexts(self._values(app_id, revision))
        if opened is None and len(self._opened) >= _MAX_CACHED:
            self._opened.clear()
        self._opened[app_id] = _Opened(revision, now, texts)
        return texts

    def forget(self, app_id: str) -> None:
        self._opened.pop(app_id, None)

    def _values(self, app_id: str, revision: int) -> Iterator[str]:
        yield from (value for owner, value in self._of_files if owner == app_id)
        rows: list[TriggerSecret] = []
        if revision:
            rows = self._store.read(lambda tx: trigger_secrets.of_app(tx, app_id))
        for row in rows:
            for sealed in filter(None, (row.sealed, row.previous_sealed)):
                with suppress(CannotOpen):  # A damaged one stops only the triggers that name it.
                    yield open_secret(self._vault, app_id, row.name, sealed)
