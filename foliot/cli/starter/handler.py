"""A function for each task in workflow.yaml. What it returns is the step's output.

An exception is retried; `Fail` is final. A task can arrive twice, with the same `task.id`: pass
that on as the idempotency key of whatever you call.
"""

from foliot_sdk import Fail, Steps, Task

steps = Steps()


@steps.step
def create_account(task: Task) -> dict[str, str]:
    name, at, _ = task.params["email"].partition("@")
    if not at:
        raise Fail("the email address has no @")
    return {"username": name}


@steps.step
def send_welcome(task: Task) -> dict[str, str]:
    username = task.inputs["create_account"]["username"]
    return {"subject": f"Welcome, {username}"}


@steps.step
def send_reminder(task: Task) -> dict[str, str]:
    return {"subject": "How is your trial going?"}


# In production, serve it with any WSGI server: gunicorn handler:app
app = steps.wsgi()
