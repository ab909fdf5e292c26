"""The quiet neighbour. It is a process of its own, so that making the load cannot delay it."""

import json
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import urllib3

from bench.foliot_server import PATIENCE_SECONDS

WORKFLOW = "probe"
STEPS = {"a": None, "b": {"depends_on": ["a"]}, "c": {"depends_on": ["b"]}}

_GAP_SECONDS = 0.2
"""Short enough to meet any stall near a target, and long enough to cost the server little."""


class Probe:
    """The benchmark's end of that process."""

    def __init__(self, process):
        self._process = process
        self._started = False

    def start(self, url, app):
        print(json.dumps([url, app.prefix, app.key]), file=self._process.stdin, flush=True)
        self._started = True

    def stop(self):
        """Lets it begin no more calls."""
        self._process.stdin.close()

    def findings(self):
        """Once the calls that were under way at `stop` have ended. None if it never started."""
        return json.loads(self._process.stdout.readline()) if self._started else None


@contextmanager
def waiting_probe():
    command, pipe = [sys.executable, "-m", __name__], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as process:
        try:
            process.stdout.readline()
            yield Probe(process)
        finally:
            process.kill()


class _Caller:
    def __init__(self, url, key):
        self._url = url
        self._pool = urllib3.PoolManager(
            retries=False, timeout=PATIENCE_SECONDS, headers={"Authorization": f"Bearer {key}"}
        )
        self._statuses = Counter()

    def call(self, method, path, body=None):
        """The reply, or None if the call failed."""
        try:
            response = self._pool.request(method, self._url + path, json=body)
        except urllib3.exceptions.HTTPError:
            return None
        self._statuses[response.status] += 1
        return response.json() if response.status < 300 else None

    def check_health(self):
        return self.call("GET", "/health") is not None

    def complete_run(self):
        run = self.call("POST", "/runs", {"workflow": WORKFLOW})
        while run and run["status"] == "running":
            run = self.call("GET", f"/runs/{run['id']}?waitSeconds=30")
        return bool(run) and run["status"] == "completed"

    def repeat(self, action, stopped):
        seconds, failures = [], 0
        while True:
            started = time.perf_counter()
            failures += not action(self)
            seconds.append(time.perf_counter() - started)
            if stopped.wait(_GAP_SECONDS):
                statuses = list(self._statuses.items())
                return {"seconds": seconds, "failures": failures, "statuses": statuses}


def _main():
    print("ready", flush=True)
    if not (order := sys.stdin.readline()):
        return
    url, prefix, key = json.loads(order)
    stopped = threading.Event()
    with ThreadPoolExecutor(2) as threads:
        runs = threads.submit(_Caller(url + prefix, key).repeat, _Caller.complete_run, stopped)
        health = threads.submit(_Caller(url, key).repeat, _Caller.check_health, stopped)
        sys.stdin.read()
        stopped.set()
    print(json.dumps({"run": runs.result(), "health": health.result()}), flush=True)


if __name__ == "__main__":
    _main()
