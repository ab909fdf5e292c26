"""No part of a query string is dropped in silence."""

from contextlib import closing

import pytest

from tests.support.databases import new_database
from tests.support.local import Local


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    with new_database(tmp_path_factory.mktemp("queries")) as db, closing(Local(db)) as local:
        app = local.new_app()
        app.register({"a": None})
        yield app


def test_a_repeated_name_adds_to_a_list_and_is_otherwise_refused(app):
    running, cancelled = app.start(), app.start()
    app.post(f"/runs/{cancelled}/cancel").expect(200)
    found = app.items("/runs?status=cancelled&status=failed,running&workflow=flow&workflow=flow")
    assert {running, cancelled} <= {run["id"] for run in found}
    refusal = app.get("/runs?workflow=flow&workflow=other").expect(400)
    assert refusal["fields"] == {"workflow": ["Must be given only once."]}


def test_an_option_in_the_query_of_a_change_stops_the_change(app):
    run_id = app.start()
    assert list(app.post(f"/runs/{run_id}/cancel?dryRun=true").expect(400)["fields"]) == ["dryRun"]
    app.post(f"/runs/{run_id}/cancel").expect(200)
    app.delete(f"/runs/{run_id}?dryRun=true").expect(400)
    assert app.run(run_id)["status"] == "cancelled"
