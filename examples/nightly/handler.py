"""The nightly job's steps. The customers are made up, and the CRM refuses one of them."""

from foliot.sdk import Fail, Steps, Task

NO_EMAIL = {"cus_0007"}

steps = Steps()
app = steps.wsgi()


@steps.step
def list_customers(task: Task) -> list[str]:
    return [f"cus_{number:04}" for number in range(task.params["customers"])]


@steps.step
def sync(task: Task) -> str:
    """No pacing here: the step's `limit` holds over every handler and every run."""
    if task.item in NO_EMAIL:
        raise Fail(f"the CRM refused {task.item}, which has no email address")
    return f"contact-{task.item}"


@steps.step
def report(task: Task) -> dict[str, int]:
    contacts = task.inputs["sync"]
    missing = contacts.count(None)
    return {"synced": len(contacts) - missing, "missing": missing}
