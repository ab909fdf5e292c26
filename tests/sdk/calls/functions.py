"""Starting one function as a run of its own, under the pytest fixture."""

import inspect
import itertools
import json

from foliot_sdk import Fail, Steps

_numbers = itertools.count()


def echo(task):
    if task.params.get("fails"):
        raise Fail("the child gave up")
    task.patch_state(task.params)


def starter(foliot, folder):
    def load(workflow, function, keys):
        steps, path = Steps(), folder / f"{workflow}.yaml"
        steps.step("a")(function)
        path.write_text(json.dumps({"id": workflow, "steps": {"a": keys}}))
        foliot.load(path, steps=steps)

    def start(function, params=None, **keys):
        """Returns the run, and its one step."""
        workflow = f"flow{next(_numbers)}"
        load(workflow, function, keys)
        run = foliot.start(workflow, params)
        return run, run.steps["a"]

    load("echo", echo, {})
    return start


async def result(value):
    """Lets one body serve as a plain step and as an async one."""
    return await value if inspect.isawaitable(value) else value


def as_plain(body):
    def plain(task):
        try:
            body(task).send(None)
        except StopIteration as end:
            return end.value

    return plain


STYLES = {"plain": as_plain, "async": lambda body: body}


def statuses(step):
    return [(call["name"], call["n"], call["status"]) for call in step.calls]
