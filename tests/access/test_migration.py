"""People stored under a Clerk id, migrated in place on each kind of database."""

from contextlib import closing

import pytest
from playhouse.migrations import Runner

from tests.access.teams import Person
from tests.store.test_migrations import connect
from tests.support.local import Local
from tests.support.process import REPO


@pytest.fixture
def database(make_database):
    with make_database() as empty:
        yield empty


def test_they_keep_their_roles_and_the_deleted_stay_out(database, clerk):
    with connect(database) as db:
        Runner(db, str(REPO / "migrations")).up("0006_failures")
        for statement in (
            "INSERT INTO workspace VALUES ('ws-1', 'Shop', 0)",
            "INSERT INTO person VALUES ('person-1', 'user_kept', 'Kept', NULL, 0, '')",
            "INSERT INTO membership VALUES ('ws-1', 'person-1', 'owner', 0)",
            "INSERT INTO deleted_account (clerk_id) VALUES ('user_gone')",
        ):
            db.execute_sql(statement)
    with closing(Local(database | clerk.environ)) as local:
        kept, gone = (
            Person(local, clerk, clerk.sign_up(clerk_id=each))
            for each in ("user_kept", "user_gone")
        )
        assert (kept.me()["id"], kept.roles()) == ("person-1", {"ws-1": "owner"})
        assert gone.get("/me").status == 401
