"""Which versions of which workflows answer at each address under /hooks."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from foliot.store.db.dialect import Row
from foliot.store.db.text import digest, escape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.triggers import Hook, HookSecret

_FIND = Statement("""
    SELECT hook.version_id, app.workspace_id,
        (SELECT number FROM secrets_revision WHERE secrets_revision.app_id = hook.app_id),
        secret.name, secret.sealed,
        CASE WHEN secret.rollover_ends_at > :now THEN secret.previous_sealed END
    FROM hook
    JOIN app ON app.id = hook.app_id
    LEFT JOIN hook_secret AS used ON used.app_id = hook.app_id AND used.workflow = hook.workflow
    LEFT JOIN trigger_secret AS secret ON secret.app_id = used.app_id AND secret.name = used.name
    WHERE hook.address_digest = :address_digest
""")


class SealedSecret(NamedTuple):
    name: str
    current: str
    previous: str | None
    """Only while its rollover lasts."""


class Found(NamedTuple):
    version_ids: frozenset[int]
    workspace_id: str
    secrets_revision: int
    secrets: frozenset[SealedSecret]


def find(tx: Transaction, addresses: Sequence[str]) -> dict[str, Found]:
    """Leaves out those at which nothing answers."""
    each = tx.read_each(_FIND, [{"address_digest": digest(a), "now": tx.now} for a in addresses])
    return {address: _found(rows) for address, rows in zip(addresses, each, strict=True) if rows}


def _found(rows: list[Row]) -> Found:
    secrets = frozenset(SealedSecret(*row[3:]) for row in rows if row[3] is not None)
    return Found(frozenset(row[0] for row in rows), rows[0][1], rows[0][2] or 0, secrets)


def at(tx: Transaction, address: str) -> list[Hook]:
    return tx.select(
        Hook.select().where(Hook.address_digest == digest(address)).order_by(Hook.workflow)
    )


def version_id(tx: Transaction, app_id: str, workflow: str) -> int | None:
    hook = tx.get(Hook, Hook.app == app_id, Hook.workflow == escape(workflow))
    return hook.version_id if hook else None


def using_secret(tx: Transaction, app_id: str, name: str) -> list[Hook]:
    users = HookSecret.select(HookSecret.workflow).where(
        HookSecret.app == app_id, HookSecret.name == name
    )
    query = Hook.select().where(Hook.app == app_id, Hook.workflow.in_(users))
    return tx.select(query.order_by(Hook.workflow))


def add(
    tx: Transaction,
    app_id: str,
    workflow: str,
    version_id: int,
    address: str,
    secret_names: Iterable[str],
) -> None:
    tx.change(
        Hook.insert(
            address_digest=digest(address), app=app_id, workflow=workflow, version=version_id
        )
    )
    for name in set(secret_names):
        tx.change(HookSecret.insert(app=app_id, workflow=workflow, name=name))


def remove(tx: Transaction, app_id: str, workflow: str) -> None:
    for model in (Hook, HookSecret):
        tx.change(model.delete().where(model.app == app_id, model.workflow == escape(workflow)))
