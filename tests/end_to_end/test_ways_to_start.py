"""Each way to run the server does the main job. So does a first start with no settings."""

import stat

import pytest

from tests.end_to_end.main_job import do_main_job, settings_for, stop
from tests.support.forms import short_form_on
from tests.support.process import REPO, foliot, gunicorn
from tests.support.server import Server


@short_form_on("postgres")
@pytest.mark.parametrize(
    ("command", "cwd"),
    [(foliot("serve"), None), (gunicorn(), REPO), (gunicorn("-k", "gevent"), None)],
    ids=["foliot serve", "gunicorn wsgi:app", "gunicorn -k gevent wsgi:app"],
)
def test_the_main_job(serve, handler, tmp_path, command, cwd):
    do_main_job(serve(command=command, cwd=cwd, env=settings_for(tmp_path, handler)), handler)


@short_form_on("sqlite")
def test_listen_does_the_main_job_and_keeps_the_api_to_another_server(serve, handler, tmp_path):
    listener = serve(command=foliot("listen"), env=settings_for(tmp_path, handler))
    assert listener.post("/apps", {"name": "shop"}).status == 403
    do_main_job(listener, handler, api=serve("--no-dispatch"))


def test_a_first_start_makes_private_keys_and_a_second_reuses_them(tmp_path):
    instance, unset = tmp_path / "instance", {"FOLIOT_INSTANCE_DIR": ""}
    with Server(tmp_path, unset) as first:
        first.token = token = first.process.wait_for_log(r"Operator token .*: (\S+)")[1]
        secret = first.new_app("shop").signing_secret()
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in instance.iterdir()}
        stop(first)
    assert stat.S_IMODE(instance.stat().st_mode) == 0o700
    for name in ("master.key", "operator.token", "foliot.db", "foliot.db-wal"):
        assert modes[name] == 0o600, name
    master_key = (instance / "master.key").read_text().strip()
    assert first.process.log.count(token) == 1
    assert master_key not in first.process.log

    with Server(tmp_path, unset) as second:
        second.token = token
        assert second.app("shop").signing_secret() == secret
        stop(second)
    assert token not in second.process.log
    stored = b"".join(path.read_bytes() for path in instance.glob("foliot.db*"))
    assert [text for text in (token, secret, master_key) if text.encode() in stored] == []
