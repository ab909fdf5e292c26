"""A pull worker: claims tasks, keeps them alive while they run, and answers them."""

import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count, cycle

from foliot.sdk.client import Client
from foliot.sdk.completer import MAX_BATCH, Completer
from foliot.sdk.errors import Conflict, FoliotError, Invalid, NotFound, TooLarge, is_passing
from foliot.sdk.outcomes import Completed, Failed, Outcome, StepFunction, call, log
from foliot.sdk.task import Task

# A stop waits for the claim under way: a task given to an abandoned one would sit out its timeout.
_POLL_SECONDS = 1.0
_SLOWEST_BEAT_SECONDS = 10.0
_LONGEST_PAUSE_SECONDS = 5.0
_TRIES_WHILE_STOPPING = 5


class Worker:
    def __init__(
        self,
        names: Mapping[str | None, list[str]],
        function_for: Callable[[Task], StepFunction],
        client: Client,
        concurrency: int,
    ) -> None:
        if concurrency < 1:
            raise ValueError("concurrency must be 1 or more")
        if not names:
            raise ValueError("there are no steps to work on. Define them before the worker.")
        self._names = names
        self._function_for = function_for
        self._client = client
        self._completer = Completer(client)
        self._concurrency = concurrency
        self._running = 0
        self._stopping = False
        self._changed = threading.Condition()

    def run(self) -> None:
        """Work until `stop`, SIGTERM or SIGINT, and then finish the tasks in hand.

        Outlasts an outage of the server. Raises if the server refuses the credential or the app.
        """
        ended: Future[None] = Future()

        def work() -> None:
            try:
                self._work()
                ended.set_result(None)
            except BaseException as error:
                ended.set_exception(error)

        # This thread only waits, so that a signal finds it holding none of the worker's locks.
        with self._stopping_on_signals():
            threading.Thread(target=work, name="foliot-claims", daemon=True).start()
            ended.result()

    def stop(self) -> None:
        """Claim no more. Returns at once, and may be called from any thread."""
        with self._changed:
            self._stopping = True
            self._changed.notify_all()

    @contextmanager
    def _stopping_on_signals(self) -> Iterator[None]:
        is_main = threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGTERM, signal.SIGINT) if is_main else ()
        before = {number: signal.getsignal(number) or signal.SIG_DFL for number in numbers}

        def restore() -> None:
            for number, handler in before.items():
                signal.signal(number, handler)

        def stop_gracefully(*_: object) -> None:
            restore()  # A second signal ends the process as it would have.
            self.stop()

        for number in numbers:
            signal.signal(number, stop_gracefully)
        try:
            yield
        finally:
            restore()

    def _work(self) -> None:
        try:
            self._claim_until_stopped()
        finally:
            self.stop()
            with self._changed:
                if self._running:
                    log.info("stopping, once the tasks in hand (%d) have ended", self._running)
                self._changed.wait_for(lambda: not self._running)

    def _claim_until_stopped(self) -> None:
        # A claim names one workflow or none, so the groups of steps take turns.
        groups = len(self._names)
        empty_claims = failures = 0
        for workflow, steps in cycle(self._names.items()):
            with self._changed:
                self._changed.wait_for(lambda: self._stopping or self._running < self._concurrency)
                if self._stopping:
                    return
                room = min(self._concurrency - self._running, MAX_BATCH)
            wait = _POLL_SECONDS / groups if empty_claims >= groups - 1 else 0
            try:
                tasks = self._client.claim_tasks(
                    workflow=workflow, steps=steps, max=room, wait_seconds=wait
                )
            except FoliotError as error:
                if not is_passing(error):
                    raise
                log.warning("cannot claim tasks, and will try again: %s", error)
                failures += 1
                with self._changed:
                    self._changed.wait_for(lambda: self._stopping, _pause(failures))
                continue
            failures, empty_claims = 0, 0 if tasks else empty_claims + 1
            for task in tasks:
                with self._changed:
                    threading.Thread(target=self._do, args=[task], daemon=True).start()
                    self._running += 1

    def _do(self, task: Task) -> None:
        answered = threading.Event()
        try:
            threading.Thread(target=self._beat, args=[task, answered], daemon=True).start()
            self._deliver(task, call(self._function_for(task), task))
        finally:
            answered.set()
            with self._changed:
                self._running -= 1
                self._changed.notify_all()

    def _beat(self, task: Task, answered: threading.Event) -> None:
        """A step without heartbeat_seconds gets a slow beat, to learn of a cancellation."""
        interval = _SLOWEST_BEAT_SECONDS
        if task.heartbeat_seconds:
            interval = min(interval, task.heartbeat_seconds / 3)
        while not answered.wait(interval):
            try:
                self._client.heartbeat_task(task.id, task.attempt_token, timeout=max(interval, 1))
            except FoliotError as error:
                if isinstance(error, Conflict | NotFound) and not is_passing(error):
                    task.abandoned.set()
                    return
                log.warning("a heartbeat of task %s failed: %s", task.id, error)

    def _deliver(self, task: Task, outcome: Outcome) -> None:
        """Also for an abandoned task: the answer frees its place under a limit."""
        for tries in count(1):
            try:
                send_outcome(self._client, task, outcome, self._completer)
                return
            except FoliotError as error:
                if not is_passing(error):
                    log.warning("the answer to task %s was not recorded: %s", task.id, error)
                    return
                is_late = datetime.now(UTC) > task.deadline
                if is_late or (self._stopping and tries >= _TRIES_WHILE_STOPPING):
                    log.error("gave up answering task %s: %s", task.id, error)
                    return
                time.sleep(_pause(tries))


def send_outcome(
    client: Client, task: Task, outcome: Outcome, completer: Completer | None = None
) -> None:
    if isinstance(outcome, Completed):
        try:
            (completer or Completer(client)).complete(task, outcome)
        except (Invalid, TooLarge) as error:
            outcome = Failed(f"the step's result was refused: {error.message}", retryable=False)
    if isinstance(outcome, Failed):
        client.fail_task(
            task.id,
            task.attempt_token,
            outcome.message,
            retryable=outcome.retryable,
            retry_after_seconds=outcome.retry_after,
        )


def _pause(failures: int) -> float:
    return min(0.1 * 2.0 ** min(failures, 10), _LONGEST_PAUSE_SECONDS)
