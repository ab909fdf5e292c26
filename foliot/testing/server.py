"""A whole server with no socket, no background duties and no clock of its own."""

import math
import secrets
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from typing import TypeVar

import gevent
from flask import Flask
from werkzeug.test import Client as WsgiClient

from foliot.access.secrets.app_credentials import create_app
from foliot.api.base.context import EXTENSION
from foliot.api.mounting import mount_api
from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.dispatch.dispatcher import duties_of_runs
from foliot.dispatch.duties.bulk_jobs import BulkJobs
from foliot.dispatch.duty import tick_each
from foliot.engine.catalog import Version
from foliot.engine.outlet import Push
from foliot.engine.rules.attempts import Result
from foliot.engine.tasks.claims import Wanted
from foliot.engine.values.task_body import Started
from foliot.extensions.registry import load_plugins
from foliot.extensions.trigger_auth import Verifier
from foliot.services import Services
from foliot.settings import Settings
from foliot.startup import FILE_ACTOR
from foliot.store.db.transaction import Transaction
from foliot.store.flow import due_work
from foliot.store.models.triggers import DeliveryEntry
from foliot.store.runs import bulk_jobs
from foliot.store.triggers import delivery_search
from foliot.testing.database import empty_database
from foliot.testing.held_pushes import HeldPushes
from foliot.triggers.endpoint import TriggerEndpoint
from foliot.triggers.mounts import Mount, check_addresses, file_verifier, mount_files
from foliot.web.addresses import LINKS, belongs_to_api
from foliot.workflows.files import WorkflowFile
from foliot.workflows.loading.reading import source_text
from foliot_sdk.client.transport import Response

T = TypeVar("T")

APP = "test"
ORIGIN = "https://foliot.invalid"
TOKEN = secrets.token_urlsafe(24)

_SETTINGS = Settings(
    master_key=secrets.token_bytes(32), operator_tokens={"test": TOKEN}, max_pushes=100_000
)
_BATCH = 100
_plugins = cache(load_plugins)
_one_at_a_time = threading.RLock()

IsWanted = Callable[[str, str], bool]
"""Whether anything would claim this workflow's step."""


_app = Flask("foliot", static_folder=None)


def _api(services: Services) -> Flask:
    """Mounting the routes takes longer than a test, so all servers take turns with one app."""
    is_mounted = EXTENSION in _app.extensions
    _app.extensions[EXTENSION] = services
    if not is_mounted:
        mount_api(_app)
    return _app


class Server:
    def __init__(self, now: int) -> None:
        self.now = now
        self.mounts: dict[str, Mount] = {}
        """By workflow."""
        self._versions: dict[str, Version] = {}
        self._verifiers: dict[str, Verifier] = {}
        with self._turn():
            self.services = services = Services(
                _SETTINGS,
                {"file_versions": []},
                lambda: self.now,
                dialect=empty_database(),
                plugins=_plugins(),
                own_url=ORIGIN,
            )
        services.is_stopping = True  # A long poll would wait in real time, for nothing.
        self.engine = services.engine
        self._held = HeldPushes(services.store, self.engine)
        self.pushes = self._held.sent
        self._duties = duties_of_runs(services.store, self.engine)
        self._bulk_jobs = BulkJobs(services.store, self.engine, services.callers)
        self._triggers = TriggerEndpoint(services.receiver, _SETTINGS)
        url = "https://handler.invalid"
        self.write(lambda tx: create_app(tx, services.vault, app_id=APP, name=APP, handler_url=url))

    def close(self) -> None:
        with self._turn():
            self.services.stop(0)

    def write(self, operation: Callable[[Transaction], T]) -> T:
        with self._turn():
            return self.services.store.write(operation)

    def exchange(
        self, method: str, target: str, headers: Mapping[str, str], body: bytes | None
    ) -> Response:
        path = target.partition("?")[0]
        is_api = belongs_to_api(path, listen_only=False) or self._triggers.yields_to_api(
            method, path
        )
        other = self.services.links if target.startswith(LINKS) else self._triggers
        with self._turn():
            client = WsgiClient(_api(self.services) if is_api else other, use_cookies=False)
            reply = client.open(target, ORIGIN, method=method, headers=dict(headers), data=body)
            return Response(reply.status_code, "", reply.data)

    def register(self, file: WorkflowFile, secret_values: Mapping[str, str]) -> None:
        """As a file that the server was started with."""
        workflow, source = file.workflow, source_text(file.source)
        others = [each.workflow for name, each in self._versions.items() if name != workflow.id]
        check_addresses([*others, workflow], listen_only=False)
        modes, trigger = self.services.plugins.auth_modes, workflow.trigger
        verifier = trigger and file_verifier(workflow.id, trigger, modes, secret_values)
        version, _ = self.write(
            lambda tx: self.engine.catalog.register(tx, APP, workflow, source, FILE_ACTOR)
        )
        self._versions[workflow.id] = version
        self._verifiers |= {workflow.id: verifier} if verifier else {}
        mounts = mount_files(self._versions.values(), self._verifiers)
        self.mounts = {
            each.workflow.id: mount for mount in mounts.values() for each in mount.versions
        }
        self.services.receiver.serve_files(mounts)

    def last_delivery(self, workflow: str) -> DeliveryEntry:
        def read(tx: Transaction) -> DeliveryEntry:
            wanted = delivery_search.DeliveryFilter(workflow=workflow)
            return next(delivery_search.page(tx, [APP], wanted, before=None, limit=1))[0]

        with self._turn():
            self.services.receiver.unverified.flush()
            return self.services.store.read(read)

    def task_of(self, started: Started) -> Json:
        """None if a repair has ended the attempt already."""
        body = started.body or self.write(lambda tx: self.engine.task_body(tx, started))
        return body and jsontext.load(body.decode())

    def answer(self, push: Push, result: Result) -> None:
        with self._turn():
            self._held.answer(push, result)

    def do_duties(self, is_wanted: IsWanted) -> tuple[bool, list[Json]]:
        """One round. Returns whether anything was due, and the tasks that it claimed."""

        def claim(tx: Transaction) -> tuple[list[Started], bool]:
            due = (line for line, at in _pulls(tx, is_wanted).items() if at <= tx.now)
            wanted = dict.fromkeys(Wanted(APP, line.workflow, (line.step,)) for line in due)
            claims = (self.services.claims.claim(tx, each, _BATCH) for each in wanted)
            has_job = any(job.due_at <= tx.now for job in bulk_jobs.heads(tx))
            return [task for claimed in claims for task in claimed.tasks], has_job

        with self._turn():
            was_busy = tick_each(self._duties)
            claimed, has_job = self.write(claim)
            tasks = list(map(self.task_of, claimed))
            self.services.claims.release(claimed)
            if has_job:
                self._bulk_jobs.tick()
        return was_busy or has_job or bool(tasks), tasks

    def next_due(self, is_wanted: IsWanted) -> int | None:
        """The first moment after now at which a duty has something to do."""

        def moments(tx: Transaction) -> list[int]:
            found = [math.ceil(job.due_at) for job in bulk_jobs.heads(tx)]
            for queue in (due_work.TIMERS, due_work.SCHEDULES, due_work.PLACES, due_work.PUSHES):
                found += due_work.starts(tx, queue.earliest_heads(tx)).values()
            return [*found, *_pulls(tx, is_wanted).values()]

        with self._turn():
            found = self.services.store.read(moments)
        return min((at for at in found if at > self.now), default=None)

    @contextmanager
    def _turn(self) -> Iterator[None]:
        with _one_at_a_time:
            try:
                yield
            finally:
                # Lets the store's writer end, or a call from another thread would wait for it.
                gevent.sleep(0)


def _pulls(tx: Transaction, is_wanted: IsWanted) -> due_work.Heads:
    starts = due_work.starts(tx, due_work.PULLS.heads(tx, APP))
    return {line: at for line, at in starts.items() if is_wanted(line.workflow, line.step)}
