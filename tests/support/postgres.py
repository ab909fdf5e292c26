"""A throwaway Postgres cluster."""

import os
import pwd
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg

NOT_FOUND = (
    "Postgres is not tested: its server programs (initdb, pg_ctl) are neither on PATH "
    "nor under /usr/lib/postgresql"
)


def find_binaries():
    on_path = shutil.which("initdb")
    packaged = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = Path(on_path).resolve() if on_path else packaged[-1] if packaged else None
    return initdb.parent if initdb and (initdb.parent / "postgres").exists() else None


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class Cluster:
    def __init__(self, binaries, *, durable=False):
        self._binaries = binaries
        self._folder = Path(tempfile.mkdtemp(prefix="foliot-postgres-"))
        self._user = {}
        if os.geteuid() == 0:  # Postgres refuses to run as root.
            nobody = pwd.getpwnam("nobody")
            os.chown(self._folder, nobody.pw_uid, nobody.pw_gid)
            self._user = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
        self.port = free_port()
        self._options = f"-h 127.0.0.1 -p {self.port} -k '' -c fsync={'on' if durable else 'off'}"
        self._run("initdb", "-U", "foliot", "-A", "trust", "-E", "UTF8", "--no-locale", "-N")
        self.start()

    def start(self):
        self._run("pg_ctl", "start", "-w", "-l", self._folder / "log", "-o", self._options)

    def stop(self):
        self._run("pg_ctl", "stop", "-w", "-m", "immediate")

    def remove(self):
        self.stop()
        shutil.rmtree(self._folder)

    def url(self, name):
        return f"postgresql://foliot@127.0.0.1:{self.port}/{name}"

    def execute(self, sql, name="postgres"):
        with psycopg.connect(self.url(name), autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def _run(self, program, *arguments):
        command = [self._binaries / program, *arguments, "-D", self._folder / "data"]
        done = subprocess.run(
            command, cwd=self._folder, capture_output=True, text=True, **self._user
        )
        assert done.returncode == 0, done.stdout + done.stderr
