"""The nightly job's steps. The customers are made up, and the CRM refuses one of them."""

from datetime import UTC, datetime, timedelta

from foliot_sdk import Client, Fail, Steps, Task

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


@steps.step
def send_digest(task: Task) -> str:
    """The week ends at the tick, so a digest that is sent late still covers the right days."""
    until = task.scheduled_at or datetime.now(UTC)
    return f"{task.params['customer']}: {until - timedelta(days=7):%d %b} to {until:%d %b}"


def subscribe(client: Client, customer: str, timezone: str) -> None:
    """For your app to call when a customer signs up, and again when they move."""
    client.put_schedule(
        f"digest-{customer}",
        "weekly-digest",
        "0 8 * * MON",
        timezone=timezone,
        params={"customer": customer},
    )


def unsubscribe(client: Client, customer: str) -> None:
    client.delete_schedule(f"digest-{customer}")
