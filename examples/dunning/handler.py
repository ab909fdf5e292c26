"""Dunning as one function. While it waits, no process holds anything of it."""

from datetime import timedelta

import billing

from foliot_sdk import CallFailed, Steps, Task

REMINDERS = 3
FIRST_GRACE = timedelta(hours=1)
GRACE = timedelta(days=3)

steps = Steps()


@steps.step
def collect(task: Task) -> str:
    invoice, email = task.params["invoice"], task.params["email"]
    # Many customers pay at once with another card, and need no reminder.
    if task.wait("grace", "paid", timeout=FIRST_GRACE):
        return "paid"
    for _ in range(REMINDERS):
        task.run("remind", billing.mail, email, f"Invoice {invoice} is unpaid")
        if task.wait("grace", "paid", timeout=GRACE):
            return "paid"
        try:
            task.run("charge", billing.charge, invoice)
        except CallFailed:
            continue
        return "charged"
    task.run("suspend", billing.suspend, task.params["subscription"])
    return "suspended"


@steps.step
def thank(task: Task) -> None:
    billing.mail(task.params["email"], f"Thank you for paying invoice {task.params['invoice']}")


app = steps.wsgi()
