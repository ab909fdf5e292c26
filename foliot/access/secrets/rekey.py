"""Changing the master key. Wherever it is cut off, one key that is at hand opens everything."""

import os

from peewee import Field, Model

from foliot.access.secrets import instance
from foliot.access.secrets.vault import CannotOpen, Vault, key_check
from foliot.errors import StartupError
from foliot.settings import Settings
from foliot.store.db.database import Store
from foliot.store.db.text import SealedField
from foliot.store.db.transaction import Transaction
from foliot.store.models import all_tables
from foliot.store.models.tenants import KeyCheck


def rekey(settings: Settings, store: Store) -> int | None:
    """How many secrets are now under the new key; None if they all were already."""
    new_key = settings.new_master_key
    if store.read(key_check) is None:
        raise StartupError(f"{store.dialect.description} has no master key yet")
    if settings.master_key is not None:
        if new_key is None or new_key == settings.master_key:
            raise StartupError(
                "set FOLIOT_NEW_MASTER_KEY to the key that is to replace FOLIOT_MASTER_KEY, and "
                "keep a copy of it first. Make one with: openssl rand -base64 32"
            )
        if store.read(Vault(new_key).fits):
            return None
        old = instance.open_vault(settings, store)
        return store.write(lambda tx: _rewrap_all(tx, old, Vault(new_key)))

    old, generated = instance.open_vault(settings, store), new_key or os.urandom(32)
    with instance.replacing_key_file(settings, generated, is_current=lambda: store.read(old.fits)):
        return store.write(lambda tx: _rewrap_all(tx, old, Vault(generated)))


def _rewrap_all(tx: Transaction, old: Vault, new: Vault) -> int:
    old.hold(tx)
    counts = {
        column: _rewrap_column(tx, table, column, old, new)
        for table in all_tables()
        for column in table._meta.sorted_fields
        if isinstance(column, SealedField)
    }
    return sum(count for column, count in counts.items() if column is not KeyCheck.sealed)


def _rewrap_column(
    tx: Transaction, table: type[Model], column: Field, old: Vault, new: Vault
) -> int:
    key = table._meta.get_primary_keys()
    query = table.select(column, *key).where(column.is_null(False))
    rows = tx.select(tx.locking(query).tuples())
    for sealed, *values in rows:
        try:
            rewrapped = old.rewrap(sealed, new)
        except (CannotOpen, ValueError):
            raise StartupError(
                f"the master key does not open {table._meta.table_name}.{column.name} of {values}, "
                "so nothing was changed. Replace that secret, and try again."
            ) from None
        this_row = [part == value for part, value in zip(key, values, strict=True)]
        tx.change(table.update({column: rewrapped}).where(*this_row))
    return len(rows)
