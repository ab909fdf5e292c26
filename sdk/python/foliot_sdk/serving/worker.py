"""A pull worker: claims tasks, keeps them alive while they run, and answers them."""

import math
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import count, cycle

from foliot_sdk.client.clients import Client
from foliot_sdk.errors import Conflict, FoliotError, Invalid, NotFound, TooLarge, is_passing
from foliot_sdk.forks import PerProcess
from foliot_sdk.running.attempt import CLEAN_UP_SECONDS, Attempt
from foliot_sdk.running.outcomes import Completed, Failed, Outcome, StepFunction, log
from foliot_sdk.serving.completer import MAX_BATCH, Completer
from foliot_sdk.task import Task

# A stop waits for the claim under way: a task given to an abandoned one would sit out its timeout.
_POLL_SECONDS = 1.0
_SLOWEST_BEAT_SECONDS = 10.0
_FASTEST_BEAT_SECONDS = 0.25
_LONGEST_CLEAN_UP_SECONDS = 10.0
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
        self._shift = PerProcess(lambda: _Shift(names, function_for, client, concurrency))

    def run(self) -> None:
        """Work until `stop`, SIGTERM or SIGINT, and then finish the tasks in hand.

        Outlasts an outage of the server. Raises if the server refuses the credential or the app.
        """
        ended: Future[None] = Future()

        def work() -> None:
            try:
                self._shift.get().work()
                ended.set_result(None)
            except BaseException as error:
                ended.set_exception(error)

        # This thread only waits, so that a signal finds it holding none of the worker's locks.
        with self._stopping_on_signals():
            threading.Thread(target=work, name="foliot-claims", daemon=True).start()
            ended.result()

    def stop(self) -> None:
        """Claim no more. Returns at once, and may be called from any thread."""
        self._shift.get().stop()

    @contextmanager
    def _stopping_on_signals(self) -> Iterator[None]:
        pid = os.getpid()
        is_main = threading.current_thread() is threading.main_thread()
        numbers = (signal.SIGTERM, signal.SIGINT) if is_main else ()
        before = {number: signal.getsignal(number) or signal.SIG_DFL for number in numbers}

        def restore() -> None:
            for number, handler in before.items():
                signal.signal(number, handler)

        def stop_gracefully(number: int, _: object) -> None:
            restore()  # A second signal ends the process as it would have.
            if os.getpid() == pid:
                self.stop()
            else:  # A process that a step forked has inherited this handler.
                signal.raise_signal(number)

        for number in numbers:
            signal.signal(number, stop_gracefully)
        try:
            yield
        finally:
            restore()


class _Shift:
    """A worker's work in one process."""

    def __init__(
        self,
        names: Mapping[str | None, list[str]],
        function_for: Callable[[Task], StepFunction],
        client: Client,
        concurrency: int,
    ) -> None:
        self._names = names
        self._function_for = function_for
        self._client = client
        self._completer = Completer(client)
        self._concurrency = concurrency
        self._in_hand: set[Task] = set()
        self._stopping = False
        self._changed = threading.Condition()

    def stop(self) -> None:
        with self._changed:
            self._stopping = True
            self._changed.notify_all()

    def work(self) -> None:
        try:
            self._claim_until_stopped()
        finally:
            self.stop()
            with self._changed:
                if self._in_hand:
                    log.info("stopping, once the tasks in hand (%d) have ended", len(self._in_hand))
                self._changed.wait_for(lambda: not self._in_hand)

    def _claim_until_stopped(self) -> None:
        # A claim names one workflow or none, so the groups of steps take turns.
        groups = len(self._names)
        empty_claims = failures = 0
        for workflow, steps in cycle(self._names.items()):
            with self._changed:
                self._changed.wait_for(lambda: self._stopping or self._room() > 0)
                if self._stopping:
                    return
                room = min(self._room(), MAX_BATCH)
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
                    threading.Thread(target=self.do, args=[task], daemon=True).start()
                    self._in_hand.add(task)

    def _room(self) -> int:
        return self._concurrency - len(self._in_hand)

    def _let_go(self, task: Task) -> None:
        with self._changed:
            self._in_hand.discard(task)
            self._changed.notify_all()

    def do(self, task: Task) -> None:
        answered = threading.Event()
        try:
            attempt = Attempt(
                self._function_for(task), task, _seconds_left(task), lambda: self._client
            )
            threading.Thread(target=self._watch, args=[attempt, answered], daemon=True).start()
            self._deliver(task, attempt.run())
        finally:
            answered.set()
            self._let_go(task)

    def _watch(self, attempt: Attempt, answered: threading.Event) -> None:
        """Takes back the place of a step that outlives its attempt."""
        task = attempt.task
        while not answered.wait(_until_next_beat(task)):
            if not self._beat(task):
                attempt.abandon()
                patience = min(_seconds_left(task), _LONGEST_CLEAN_UP_SECONDS)
                if not answered.wait(max(patience, CLEAN_UP_SECONDS)):
                    attempt.leave_behind()
                    self._let_go(task)
                return

    def _beat(self, task: Task) -> bool:
        """Whether the attempt goes on. This machine's clock decides only if the server cannot."""
        try:
            timeout = max(_beat_interval(task), 1)
            self._client.heartbeat_task(task.id, task.attempt_token, timeout=timeout)
        except FoliotError as error:
            if isinstance(error, Conflict | NotFound) and not is_passing(error):
                return False
            log.warning("a heartbeat of task %s failed: %s", task.id, error)
            return _seconds_left(task) > 0
        return True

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
                is_late = _seconds_left(task) < 0
                if is_late or (self._stopping and tries >= _TRIES_WHILE_STOPPING):
                    log.error("gave up answering task %s: %s", task.id, error)
                    return
                time.sleep(_pause(tries))


def work_on(task: Task, function: StepFunction, client: Client) -> None:
    _Shift({}, lambda _: function, client, 1).do(task)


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
            call=outcome.call,
            calls=outcome.calls or None,
        )


def _beat_interval(task: Task) -> float:
    """A step without heartbeat_seconds gets a slow beat, to learn of a cancellation."""
    return min((task.heartbeat_seconds or math.inf) / 3, _SLOWEST_BEAT_SECONDS)


def _until_next_beat(task: Task) -> float:
    """One beat falls on the deadline. If the server's clock is behind, they then slow down."""
    return min(_beat_interval(task), max(abs(_seconds_left(task)), _FASTEST_BEAT_SECONDS))


def _seconds_left(task: Task) -> float:
    return (task.deadline - datetime.now(UTC)).total_seconds()


def _pause(failures: int) -> float:
    return min(0.1 * 2.0 ** min(failures, 10), _LONGEST_PAUSE_SECONDS)
