"""Starts the runs of schedules."""

from foliot.dispatch.bad_rows import contained
from foliot.dispatch.duty import TurnsDuty
from foliot.engine.schedules import fire
from foliot.store.db.dialect import Row
from foliot.store.db.transaction import Transaction
from foliot.store.flow import due_work, schedules


class Schedules(TurnsDuty):
    due = due_work.SCHEDULES

    def serve(self, tx: Transaction, row: Row) -> bool:
        app_id, workflow = row
        schedule = schedules.lock_if_due(tx, app_id, workflow)
        if schedule is None:
            return False
        subject = f"the schedule of workflow '{workflow}' of app '{app_id}'"
        with contained(tx, subject, lambda at: schedules.update(tx, schedule, next_at=at)):
            fire(self.engine, tx, schedule)
        return True
