from typing import Any

from peewee import SQL, Check, Model


class Table(Model):
    """Bound to no database: queries run through a `Transaction`. Times are epoch milliseconds."""

    class Meta:
        legacy_table_names = False


def one_of(column: str, *values: str) -> list[Any]:
    return [Check(f"{column} IN ({', '.join(map(repr, values))})")]


def add_index(model: type[Model], name: str, columns: str, where: str = "", **kind: bool) -> None:
    """A partial index serves only a query that repeats its `where` with the same literals."""
    fields = [getattr(model, column) for column in columns.split()]
    model.add_index(*fields, name=name, where=SQL(where) if where else None, **kind)
