import base64
import os
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from click.testing import CliRunner

from foliot.cli import main
from foliot.errors import StartupError
from foliot.store.db.text import SealedField
from foliot.store.models import all_tables
from foliot.store.models.tenants import App
from tests.support.databases import new_database
from tests.support.local import Local

NEW_KEY = base64.b64encode(bytes(range(100, 132))).decode()
TRIGGER = {
    "type": "webhook",
    "path": "/in",
    "auth": {"mode": "shared_secret", "header": "X-Token", "secret_from": "HOOK"},
}

# Runs `foliot rekey`, and dies at the nth call of a function, with no clean-up.
DYING = """
import itertools, os, pkgutil, sys
from foliot.cli import main
owner, name, nth = pkgutil.resolve_name(sys.argv[1]), sys.argv[2], int(sys.argv[3])
real, calls = getattr(owner, name), itertools.count(1)
setattr(owner, name, lambda *a, **k: os._exit(9) if next(calls) == nth else real(*a, **k))
main(["rekey"])
"""


def fill(environ):
    """Puts a secret in every sealed column, and returns the signing secret."""
    with closing(Local(environ)) as local:
        app = local.new_app()
        app.post("/signing-secret/rotate", {"reason": "test"}).expect(200)
        for value in ("the earlier value", "the later value"):
            app.put("/trigger-secrets/HOOK", {"value": value, "rolloverSeconds": 900}).expect(204)
        app.register({"work": {"dispatch": "pull"}}, trigger=TRIGGER)
        return app.signing_secret()


def sealed_values(environ):
    def read(tx):
        return {
            (table.__name__, column.name): tx.first(table.select(column).tuples())[0]
            for table in all_tables()
            for column in table._meta.sorted_fields
            if isinstance(column, SealedField)
        }

    with closing(Local(environ)) as local:
        return local.store.read(read)


def assert_readable(environ, signing_secret):
    with closing(Local(environ)) as local:
        assert local.app("shop").signing_secret() == signing_secret
        for value in ("the earlier value", "the later value"):
            local.deliver("/hooks/shop/in", {}, {"X-Token": value}).expect(202)


def rekey(environ):
    return CliRunner().invoke(main, ["rekey"], env=environ)


def crash(environ, *point):
    died = subprocess.run([sys.executable, "-c", DYING, *point], env=os.environ | environ)
    assert died.returncode == 9


@pytest.fixture
def with_key_file(tmp_path):
    with new_database(tmp_path) as environ:
        del environ["FOLIOT_MASTER_KEY"]
        yield environ


def test_a_key_from_the_environment_is_replaced_whole_or_not_at_all(database):
    secret, before = fill(database), sealed_values(database)
    both = database | {"FOLIOT_NEW_MASTER_KEY": NEW_KEY}
    after = database | {"FOLIOT_MASTER_KEY": NEW_KEY}
    assert "set FOLIOT_NEW_MASTER_KEY" in rekey(database).output
    crash(both, "foliot.access.secrets.vault:Vault", "rewrap", "4")
    assert sealed_values(database) == before

    done = rekey(both)
    assert (done.exit_code, NEW_KEY in done.output) == (0, False)
    assert "master key: 4." in done.output
    assert "already" in rekey(both).output
    assert_readable(after, secret)
    with pytest.raises(StartupError, match="not the master key"):
        Local(database)
    for column, sealed in sealed_values(after).items():
        pairs = zip(sealed.split("."), before[column].split("."), strict=True)
        assert [new == old for new, old in pairs] == [True, False, True], column


@pytest.mark.parametrize(
    ("point", "took_effect"),
    [
        (("os", "link", "1"), False),
        (("foliot.access.secrets.vault:Vault", "rewrap", "4"), False),
        (("foliot.access.secrets.instance", "_promote_next_key", "1"), True),
    ],
)
def test_a_key_file_is_replaced_safely_wherever_the_command_dies(with_key_file, point, took_effect):
    secret = fill(with_key_file)
    key_file = Path(with_key_file["FOLIOT_INSTANCE_DIR"]) / "master.key"
    first = key_file.read_text()
    crash(with_key_file, *point)
    assert_readable(with_key_file, secret)
    second = key_file.read_text()
    assert (second != first) == took_effect

    assert rekey(with_key_file).exit_code == 0
    assert key_file.read_text() not in (first, second)
    assert key_file.stat().st_mode & 0o777 == 0o600
    assert not key_file.with_suffix(".key.next").exists()
    assert_readable(with_key_file, secret)


def test_a_server_left_on_the_old_key_seals_nothing_and_says_why(database):
    secret = fill(database)
    with closing(Local(database)) as stale:
        assert rekey(database | {"FOLIOT_NEW_MASTER_KEY": NEW_KEY}).exit_code == 0
        app = stale.app("shop")
        for answer in (
            stale.post("/apps", {"name": "late"}),
            app.post("/signing-secret/rotate", {"reason": "test"}),
            app.post("/signing-secret/reveal", {"reason": "test"}),
            app.put("/trigger-secrets/OTHER", {"value": "a late value"}),
            stale.get("/health"),
        ):
            assert answer.expect(503)["error"] == "master_key_replaced"
    assert_readable(database | {"FOLIOT_MASTER_KEY": NEW_KEY}, secret)


def test_a_damaged_secret_is_named_and_changes_nothing(with_key_file):
    fill(with_key_file)
    with closing(Local(with_key_file)) as local:
        local.store.write(lambda tx: tx.change(App.update(previous_signing_secret="v1.x.y")))
    before, refused = sealed_values(with_key_file), rekey(with_key_file)
    assert refused.exit_code == 1
    assert "app.previous_signing_secret of ['shop']" in refused.output
    assert sealed_values(with_key_file) == before


def test_in_the_wrong_folder_it_makes_nothing(with_key_file):
    assert "there is no instance folder" in rekey(with_key_file).output
    assert not Path(with_key_file["FOLIOT_INSTANCE_DIR"]).exists()
