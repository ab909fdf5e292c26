"""Which databases a test runs on."""

import pytest

from tests.support.databases import KINDS

only_postgres = pytest.mark.parametrize("make_database", ["postgres"], indirect=True)


def short_form_on(kind):
    """The other kind of database is left to the long form."""
    kinds = [pytest.param(each, marks=() if each == kind else pytest.mark.long) for each in KINDS]
    return pytest.mark.parametrize("make_database", kinds, indirect=True)
