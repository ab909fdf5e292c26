"""The tables, by noun. A test holds them equal to what the migrations build."""

import pkgutil
from importlib import import_module

from peewee import Model, sort_models  # type: ignore[attr-defined]

from foliot.store.models.base import Table


def all_tables() -> list[type[Model]]:
    """Each after the tables that it refers to."""
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        import_module(module.name)
    tables: list[type[Model]] = sort_models(Table.__subclasses__())
    return tables
