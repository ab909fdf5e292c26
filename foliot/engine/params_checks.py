"""Checking parameters from inside a transaction, where nothing slow may run.

A check that could be slow raises `Unchecked`. Whoever began the transaction leaves it, has the
check done, and tries again.
"""

from foliot.engine.catalog import Version
from foliot.store.db.text import digest
from foliot.workflows.checker.checking import params_problem

_MOST_KEPT = 1024


class Unchecked(Exception):
    def __init__(self, version: Version, params: str) -> None:
        self.version = version
        self.params = params


class Checks:
    def __init__(self) -> None:
        self._problems: dict[tuple[int, str], str | None] = {}

    def problem(self, version: Version, params: str) -> str | None:
        """What the version's schema finds wrong with these parameters."""
        schema = version.workflow.params_schema
        if schema is None:
            return None
        if schema.is_quick_for(params):
            return schema.problem_in(params)
        try:
            return self._problems[version.id, digest(params)]
        except KeyError:
            raise Unchecked(version, params) from None

    def do(self, check: Unchecked) -> None:
        """Outside any transaction. Raises `Unavailable` if there is no process to check in."""
        schema = check.version.workflow.params_schema
        assert schema is not None
        problem = params_problem(schema, check.params)
        if len(self._problems) >= _MOST_KEPT:
            del self._problems[next(iter(self._problems))]
        self._problems[check.version.id, digest(check.params)] = problem
