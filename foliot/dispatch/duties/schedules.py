"""Starts the runs of schedules."""

from functools import partial

import gevent

from foliot.dispatch.bad_rows import contained
from foliot.dispatch.duty import CONTENDED_SECONDS, TurnsDuty
from foliot.engine.core import Engine
from foliot.engine.params_checks import Unchecked
from foliot.engine.schedules import planning, ticks
from foliot.errors import Unavailable
from foliot.store.db.database import Store
from foliot.store.db.dialect import Row
from foliot.store.db.transaction import Transaction
from foliot.store.db.wakeups import POLL_SECONDS
from foliot.store.flow import due_work, schedules


class Schedules(TurnsDuty):
    due = due_work.SCHEDULES

    def __init__(self, store: Store, engine: Engine) -> None:
        super().__init__(store, engine)
        self._checks: dict[str, gevent.Greenlet[..., None]] = {}
        """By app: a slow check of parameters, for which only that app's schedules wait."""

    def tick(self) -> float:
        self._checks = {app: check for app, check in self._checks.items() if not check.dead}
        pause = super().tick()
        if pause and self._checks:
            gevent.wait(list(self._checks.values()), CONTENDED_SECONDS, count=1)
            return 0
        return pause

    def work(self, tx: Transaction) -> float:
        has_planned = planning.follow_clock_back(tx)
        pause = super().work(tx)
        return 0 if has_planned else pause

    def serve(self, tx: Transaction, row: Row) -> bool:
        app_id, schedule_id = row
        schedule = None if app_id in self._checks else schedules.lock_if_due(tx, *row)
        if schedule is None:
            return False
        subject = (
            f"the schedule of workflow '{schedule.workflow}' of app '{app_id}' ({schedule_id})"
        )
        with contained(tx, subject, lambda at: schedules.update(tx, schedule, next_at=at)):
            try:
                ticks.fire(self.engine, tx, schedule)
            except Unchecked as check:
                tx.on_commit(partial(self._begin_check, app_id, check))
                return False
        return True

    def _begin_check(self, app_id: str, check: Unchecked) -> None:
        def do() -> None:
            try:
                self.engine.checks.do(check)
            except Unavailable:
                gevent.sleep(POLL_SECONDS)

        if app_id not in self._checks:
            self._checks[app_id] = gevent.spawn(do)
