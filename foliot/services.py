"""The parts of one server process, wired together."""

import logging
import os
from functools import partial

from gevent.pool import Group

from foliot.access.callers import Callers
from foliot.access.secrets import instance
from foliot.access.secrets.app_credentials import open_signing_secret
from foliot.common import counters
from foliot.common.clock import Clock
from foliot.dispatch.dispatcher import Dispatcher
from foliot.dispatch.duties.bulk_jobs import BulkJobs
from foliot.dispatch.duties.retention import Retention
from foliot.dispatch.duty import Duty
from foliot.dispatch.long_polls import AwaitedRuns, WaitingClaims
from foliot.dispatch.pushing.sender import Sender
from foliot.egress.client import HandlerClient
from foliot.egress.guard import build_guard
from foliot.engine import topics
from foliot.engine.core import Engine
from foliot.engine.kinds.table import KINDS
from foliot.engine.run.tracing import Tracing
from foliot.engine.tasks.claims import Claims
from foliot.extensions.registry import Plugins, load_plugins
from foliot.fairness.budget import Budget, WaitingBudget
from foliot.fairness.owners import Owner
from foliot.fairness.parsing import Parsing
from foliot.links.endpoint import LinkEndpoint
from foliot.monitoring.alerts import posting
from foliot.monitoring.alerts.finding import FindAlerts
from foliot.monitoring.metrics import Metrics
from foliot.settings import Settings
from foliot.startup import Prepared
from foliot.store.db.database import Store, dialect_for
from foliot.store.db.dialect import Dialect
from foliot.store.db.transaction import Transaction
from foliot.triggers.documents import Documents
from foliot.triggers.follow_ups.keeping import kept_for_start
from foliot.triggers.mounts import Mount, file_verifier, mount_files
from foliot.triggers.receiver import Receiver
from foliot.web.addresses import LINKS

MAX_LONG_POLLS = 2000
MAX_REQUEST_BYTES = 128 * 1024**2
MAX_REPLY_BYTES = 256 * 1024**2
COUNTERS_FOLDER = "counters"

log = logging.getLogger(__name__)


class Services:
    def __init__(
        self,
        settings: Settings,
        prepared: Prepared,
        clock: Clock | None = None,
        *,
        dialect: Dialect | None = None,
        plugins: Plugins | None = None,
        own_url: str | None = None,
        tracing: Tracing | None = None,
    ) -> None:
        self.settings = settings
        self.plugins = plugins or load_plugins()
        self.guard = build_guard(settings, self.plugins, production_signs=())
        self.store = store = Store(dialect or dialect_for(settings), clock)
        self.vault = instance.open_vault(settings, store)
        self.callers = Callers(store, settings)
        own_url = own_url or settings.public_url
        self._tracing = tracing or Tracing()
        self.engine = engine = Engine(
            KINDS,
            settings.max_pushes,
            link_base=own_url and own_url + LINKS,
            kept_for_start=kept_for_start,
            tracing=self._tracing,
        )
        self.parsing = Parsing()
        self.links = LinkEndpoint(store, engine, settings, self.parsing)
        documents = Documents(self.guard, HandlerClient(self.guard, 0))
        self.receiver = Receiver(
            store, engine, self.vault, self.plugins.auth_modes, documents, self.parsing
        )
        self.receiver.serve_files(store.read(partial(self._file_mounts, prepared)))
        self.claims = Claims(engine)
        self.long_polls = Budget(MAX_LONG_POLLS, reserve=32)
        self.waiting_claims = WaitingClaims(store)
        self.awaited_runs = AwaitedRuns(store)
        self.request_bodies = WaitingBudget(MAX_REQUEST_BYTES)
        self.replies = WaitingBudget(MAX_REPLY_BYTES)
        self._watchers = Group()
        self.metrics = Metrics(store)
        self.is_stopping = False
        self._dispatcher: Dispatcher | None = None

    def owner_of(self, app_id: str) -> Owner:
        owners = self.engine.owners
        return owners.known(app_id) or self.store.read(lambda tx: owners.of(tx, app_id))

    def start(self) -> None:
        self._share_counters()
        self.store.share_wakeups()
        for watcher in (self.waiting_claims, self.awaited_runs):
            self._watchers.spawn(watcher.run_for_ever)
        if self.settings.no_dispatch:
            return
        client = HandlerClient(self.guard, self.settings.max_pushes)
        open_secret = partial(open_signing_secret, self.vault)
        sender = Sender(self.store, self.engine, client, open_secret, self.parsing)
        self._dispatcher = Dispatcher(self.store, self.engine, sender, *self._housekeeping())
        self._dispatcher.start()

    def begin_stop(self) -> None:
        self.is_stopping = True
        self.store.wakeups.wake(topics.STOPPING)
        if self._dispatcher:
            self._dispatcher.begin_stop()

    def stop(self, grace_seconds: float) -> None:
        self.begin_stop()
        if self._dispatcher:
            self._dispatcher.stop(grace_seconds)
        self._watchers.kill()
        self.receiver.close()
        self.store.close()
        self._tracing.close()

    def _share_counters(self) -> None:
        """A full or read-only disk is no reason not to serve."""
        folder = self.settings.instance_dir / COUNTERS_FOLDER
        try:
            counters.TALLY.share_through(folder)
        except OSError as error:
            log.warning(
                "cannot write in %s (%s), so /metrics will show the counts of only the worker "
                "that answers. Set FOLIOT_INSTANCE_DIR to a folder that can be written.",
                folder,
                error.strerror,
            )

    def _housekeeping(self) -> list[Duty]:
        duties = [
            BulkJobs(self.store, self.engine, self.callers),
            Retention(self.store, self.engine, self.settings),
        ]
        if url := self.settings.alert_url:
            client = HandlerClient(posting.GUARD, 1)
            duties += [FindAlerts(self.store), posting.Alerts(self.store, url, client)]
        return duties

    def _file_mounts(self, prepared: Prepared, tx: Transaction) -> dict[str, Mount]:
        versions = [self.engine.catalog.version(tx, number) for number in prepared["file_versions"]]
        modes = self.plugins.auth_modes
        verifiers = {
            workflow.id: file_verifier(workflow.id, workflow.trigger, modes, os.environ)
            for workflow in (version.workflow for version in versions)
            if workflow.trigger
        }
        return mount_files(versions, verifiers)
