"""The last commit as its users get it: from a wheel, from a git URL, and by `make run`.

Each test makes an environment of its own, which is too slow for `make test`.
"""

import re
import signal
import subprocess
import sys
import zipfile

import pytest

from tests.cli.quick_start import following_the_quick_start
from tests.end_to_end.example import Example
from tests.end_to_end.main_job import do_main_job, settings_for
from tests.support.handler import Handler
from tests.support.process import REPO, Process
from tests.support.server import Server

pytestmark = pytest.mark.timeout(420)

INSTALLED_AS = {
    "foliot": "foliot",
    "plugins": "foliot_plugins",
    "sdk/python/foliot_sdk": "foliot_sdk",
    "migrations": "foliot_migrations",
    "wsgi.py": "wsgi.py",
}


def run(*command, cwd=None):
    return subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.PIPE, text=True).stdout


@pytest.fixture
def clone(tmp_path):
    run("git", "clone", "--quiet", REPO, tmp_path / "clone")
    return tmp_path / "clone"


def pip(programs, *arguments):
    run(programs / "pip", "--quiet", "--disable-pip-version-check", *arguments)


def do_main_job_in(folder, *command):
    folder.mkdir()
    with (
        Handler() as handler,
        Server(folder, settings_for(folder, handler), command=command) as server,
    ):
        server.token = server.process.wait_for_log(r"Operator token .*: (\S+)")[1]
        do_main_job(server, handler)


def test_the_wheel_holds_the_source_and_works_elsewhere_as_a_git_url_does(clone, tmp_path):
    run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", clone)
    [wheel] = (tmp_path / "dist").glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = {
            name: archive.read(name) for name in archive.namelist() if ".dist-info/" not in name
        }
    source = {
        str(file.relative_to(clone)).replace(top, installed, 1): file.read_bytes()
        for top, installed in INSTALLED_AS.items()
        for path in run("git", "ls-files", top, cwd=clone).splitlines()
        # The TypeScript starter has a link to the SDK's folder of source.
        for file in (clone / path, *(clone / path).rglob("*"))
        if file.is_file()
    }
    assert set(packed) == set(source), "see packages and package_data in setup.cfg"
    assert packed == source

    programs = tmp_path / "venv" / "bin"
    run(sys.executable, "-m", "venv", programs.parent)
    pip(programs, "install", wheel)
    do_main_job_in(tmp_path / "served", programs / "foliot", "serve")
    by_gunicorn = [programs / "gunicorn", "-c", "python:foliot.server.config", "wsgi:app"]
    do_main_job_in(tmp_path / "by-gunicorn", *by_gunicorn)

    pip(programs, "install", "pytest")
    with following_the_quick_start(programs, tmp_path) as dev:
        dev.signal(signal.SIGTERM)
        assert dev.wait_for_exit() == 0

    pip(programs, "uninstall", "--yes", "foliot-server")
    pip(programs, "install", f"git+{clone.as_uri()}")
    do_main_job_in(tmp_path / "from-git", programs / "foliot", "serve")


def test_make_run_needs_nothing_but_a_clone_and_leaves_it_clean(clone, tmp_path):
    # Apart from the rest, because a start is given less time than an install may take.
    run("make", ".venv/.run", cwd=clone)
    env = {"FOLIOT_PORT": "0", "FOLIOT_INSTANCE_DIR": ""}
    with Process(["make", "run"], tmp_path, cwd=clone, env=env) as make:
        assert re.search(r"Status +completed", Example(make).send_order())
        make.signal(signal.SIGTERM)
        make.wait_for_exit()
    assert (clone / "instance" / "foliot.db").exists()
    assert run("git", "status", "--porcelain", cwd=clone) == ""
