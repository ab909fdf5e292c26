"""Which workspace each app is in. An app never moves, so each is looked up once in a process."""

from functools import lru_cache

from foliot.fairness.owners import Owner
from foliot.store.db.transaction import Statement, Transaction

_WORKSPACE = Statement("SELECT workspace_id FROM app WHERE id = :id")
_owner = lru_cache(4096)(Owner)


class Owners:
    def __init__(self) -> None:
        self._workspaces: dict[str, str] = {}

    def known(self, app_id: str, workflow: str = "") -> Owner | None:
        workspace = self._workspaces.get(app_id)
        return None if workspace is None else _owner(workspace, app_id, workflow)

    def of(self, tx: Transaction, app_id: str, workflow: str = "") -> Owner:
        if app_id not in self._workspaces and (row := tx.one(_WORKSPACE, id=app_id)):
            self._workspaces[app_id] = row[0]
        return _owner(self._workspaces.get(app_id, ""), app_id, workflow)
