"""A real server under gunicorn, as a client of it."""

import os
import signal

import urllib3

from tests.support.client import Answer, Client
from tests.support.process import Process, foliot


class Server(Client):
    def __init__(self, folder, environ, *arguments, command=None, cwd=None):
        """Runs `foliot serve` with these arguments, allowed to push to loopback."""
        super().__init__(self._through_socket)
        self.process = Process(
            command or foliot("serve", "--port", 0, *arguments),
            folder,
            cwd=cwd,
            env={"FOLIOT_HANDLER_ALLOW_CIDRS": "127.0.0.1/32"} | environ,
        )
        self._pool = urllib3.PoolManager(maxsize=64, retries=False, timeout=60)

    @property
    def url(self):
        return f"http://127.0.0.1:{self.process.port}"

    def _through_socket(self, method, path, headers, body):
        response = self._pool.request(method, self.url + path, body=body, headers=headers)
        return Answer(response.status, response.headers, response.data)

    def kill(self):
        """`kill -9` of the master and its workers."""
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait_for_exit()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._pool.clear()
        self.process.__exit__()
