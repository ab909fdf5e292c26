"""`foliot tasks`."""

import click

from foliot.cli import terminal, times
from foliot.cli.client import options
from foliot.cli.client.api import Api, Columns, api_command, given
from foliot.cli.client.exits import Exit
from foliot.cli.client.runs.timeline import call_name
from foliot.cli.terminal import Cell, brief
from foliot.common.jsontext import Json

_one_attempt = options.together(
    api_command(),
    click.argument("task"),
    click.option("--attempt-token", required=True, help="As the claim or the push gave it."),
)

_calls = options.json_option("--calls", "A list of calls to record with it.")

_RESULT_COLUMNS: Columns = {
    "TASK": lambda result: result["taskId"],
    "RESULT": lambda result: result.get("message", "Recorded."),
}


@click.group()
def tasks() -> None:
    """Do a worker's part by hand, or from a script."""


@tasks.command()
@api_command()
@click.option("--workflow", help="Only of this workflow.")
@click.option("--step", "steps", multiple=True, help="Only of this step. Repeatable.")
@click.option("--max", "most", type=int, metavar="N", help="Up to N tasks. [1]")
@click.option("--wait", type=options.seconds, metavar="TIME", help="Wait for one, up to 30s.")
def claim(
    api: Api, workflow: str | None, steps: tuple[str, ...], most: int | None, wait: int | None
) -> None:
    """Take tasks of pull steps."""
    body = given(workflow=workflow, steps=list(steps) or None, max=most, waitSeconds=wait)
    address, patience = api.in_app("tasks", "claim"), 30 + (wait or 0)
    claimed = api.client.request("POST", address, json=body, timeout=patience)["items"]
    if claimed or api.as_json:
        api.report(claimed, *[line for task in claimed for line in ("", *_lines(task))][1:])
    else:
        terminal.note("No task is due.")


@tasks.command()
@_one_attempt
@options.json_option("--output", "The task's output.")
@options.json_option("--state", "A JSON Merge Patch for the run's state.")
@_calls
@click.option("--resume", is_flag=True, default=None, help="It is not done: send it again.")
def complete(api: Api, task: str, attempt_token: str, **answer: Json) -> None:
    """Record that a claimed or deferred task is done, or hand it back."""
    body = given(attemptToken=attempt_token, **answer)
    api.report(api.send("POST", api.in_app("tasks", task, "complete"), body), "Recorded.")


@tasks.command("complete-many")
@api_command()
@click.argument("items", type=options.json_value, metavar="JSON|@FILE")
def complete_many(api: Api, items: Json) -> None:
    """Record that up to 100 tasks are done.

    Give a list of objects, each with taskId and attemptToken, and with output or state if it has
    them.
    """
    results = api.send("POST", api.in_app("tasks", "complete"), {"items": items})["items"]
    api.report_table(results, _RESULT_COLUMNS, "No task was given.", wrap=True)
    if any(result["status"] != "ok" for result in results):
        raise click.exceptions.Exit(Exit.WORK_FAILED)


@tasks.command()
@_one_attempt
@click.option("--message", required=True, help="What went wrong.")
@click.option("--final", is_flag=True, help="Do not try again.")
@click.option("--retry-after", type=options.seconds, metavar="TIME", help="Not before then.")
@click.option("--call", type=options.call, metavar="NAME[:N]", help="The failed call behind it.")
@_calls
def fail(
    api: Api,
    task: str,
    attempt_token: str,
    message: str,
    final: bool,
    retry_after: int | None,
    call: Json,
    calls: Json,
) -> None:
    """Record that an attempt failed."""
    error = given(message=message, retryable=not final, retryAfterSeconds=retry_after, call=call)
    body = given(attemptToken=attempt_token, error=error, calls=calls)
    api.report(api.send("POST", api.in_app("tasks", task, "fail"), body), "Recorded.")


@tasks.command("record-calls")
@_one_attempt
@click.argument("calls", type=options.json_value, metavar="JSON|@FILE")
def record_calls(api: Api, task: str, attempt_token: str, calls: Json) -> None:
    """Record a list of calls, and keep the attempt."""
    body = {"attemptToken": attempt_token, "calls": calls}
    reply = api.send("POST", api.in_app("tasks", task, "calls"), body)
    advice = "" if reply["proceed"] else " Start no more: hand the task back, with --resume."
    api.report(reply, f"Recorded.{advice}", *map(_call_line, reply["calls"]))


@tasks.command()
@_one_attempt
def heartbeat(api: Api, task: str, attempt_token: str) -> None:
    """Say that an attempt is still being worked on."""
    reply = api.send(
        "POST", api.in_app("tasks", task, "heartbeat"), {"attemptToken": attempt_token}
    )
    api.report(reply, f"The attempt lasts until {times.moment(reply['expiresAt'])}.")


def _lines(task: Json) -> list[Cell]:
    facts = {
        "Task": task["taskId"],
        "Attempt token": task["attemptToken"],
        "Step": f"{task['workflow']}/{task['step']}, attempt {task['attempt']}",
        "Run": task["runId"],
        "Deadline": times.moment(task["deadline"]),
        "Params": brief(task["params"]),
        "Inputs": brief(task["inputs"]),
        "Item": brief(task["item"]) if "item" in task else None,
        "Undoes": brief(task["undoes"]) if task.get("undoes") else None,
    }
    return [*terminal.facts(facts), *map(_call_line, task.get("calls", ()))]


def _call_line(call: Json) -> Cell:
    result = call["error"]["message"] if call["error"] else brief(call["output"])
    has_ended = call["status"] in ("completed", "failed")
    status = terminal.status(call["status"])
    return terminal.line(f"Call {call_name(call)} ", status, f" {result}" if has_ended else "")
