"""Making links: addresses that need no account, and give one signal to one wait."""

from collections.abc import Iterable

from foliot.common.link_tokens import new_token
from foliot.engine.run.run import Run
from foliot.store.runs.records import StepRecord


def problem(run: Run) -> str | None:
    if run.source.link_base:
        return None
    return "links need the server's own address. Set FOLIOT_PUBLIC_URL, and redrive the run"


def make(
    run: Run, step: StepRecord, call_number: int, address: str, signals: Iterable[str]
) -> dict[str, str]:
    """For the wait at `address`. Returns the URL for each signal."""
    tokens = {signal: new_token() for signal in signals}
    for signal, token in tokens.items():
        run.source.add_link(token, step, call_number, address, signal)
    return {signal: f"{run.source.link_base}{token}" for signal, token in tokens.items()}


def give_to(run: Run, step: StepRecord) -> None:
    """Before a task is first sent, make the links of the waits that depend on its step."""
    if not (waits := run.spec(step).link_waits):
        return
    whole = run.step(step.name)  # All of its items get the same ones.
    given = {(link.address, link.signal) for link in run.source.links_given_to(step.name)}
    for wait in waits:
        signals = run.workflow.steps[wait].signals
        make(run, whole, 0, wait, [signal for signal in signals if (wait, signal) not in given])


def in_task(run: Run, step: StepRecord) -> dict[str, dict[str, str]]:
    given = run.source.links_given_to(step.name)
    return {
        wait: {
            link.signal: f"{run.source.link_base}{link.token}"
            for link in given
            if link.address == wait and link.signal in run.workflow.steps[wait].signals
        }
        for wait in run.spec(step).link_waits
    }
