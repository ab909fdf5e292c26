"""In place of the sender: it sends nothing, and keeps each push for a test to answer."""

from foliot.engine.core import Engine
from foliot.engine.outlet import Push
from foliot.engine.rules.attempts import Result
from foliot.engine.tasks.pushes import end_push
from foliot.store.db.database import Store
from foliot.store.db.writer import Ahead


class HeldPushes:
    def __init__(self, store: Store, engine: Engine) -> None:
        self.sent: list[Push] = []
        self._store = store
        self._engine = engine
        engine.outlet.open(self.sent.append)

    def body_of(self, push: Push) -> bytes | None:
        """None if a repair has ended the attempt already."""
        return push.task.body or self._store.read(lambda tx: self._engine.task_body(tx, push.task))

    def answer(self, push: Push, result: Result) -> None:
        self.sent.remove(push)
        try:
            ahead = Ahead(self._engine.reading_ahead.for_answers, push.task.ref.run_id)
            self._store.write(lambda tx: end_push(self._engine, tx, push, result), ahead=ahead)
        finally:
            self._engine.release(push)
