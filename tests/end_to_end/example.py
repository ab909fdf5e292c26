"""The orders example, used by what it prints."""

import subprocess

import urllib3

from tests.support.client import Answer, Client


def paste(command):
    done = subprocess.run(command, shell=True, cwd="/", capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


class Example:
    def __init__(self, process):
        process.wait_for_log("Serving until")
        self.url = process.wait_for_log(r"Address: +(\S+)")[1]
        self.token = process.wait_for_log(r"Operator token: +(\S+)")[1]
        self._command = process.wait_for_log(r"Send another order.*\n(.*)")[1]
        self.app = Client(self._send, self.token).app("orders")

    def send_order(self, options=""):
        return paste(f"{self._command} {options}")

    def _send(self, method, path, headers, body):
        response = urllib3.request(method, self.url + path, body=body, headers=headers, timeout=60)
        return Answer(response.status, response.headers, response.data)
