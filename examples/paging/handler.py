"""A sync that goes on from the page where it stopped, whatever stopped it."""

from dataclasses import dataclass

import urllib3

from foliot_sdk import Fail, Retry, Steps, Task

CONTACTS: dict[int, str] = {}
"""Stands in for your database."""

steps = Steps()
app = steps.wsgi()


@dataclass
class Source:
    url: str


@dataclass
class Page:
    count: int
    next_cursor: str | None


def copy_page(url: str, cursor: str) -> Page:
    """It stores the contacts itself, so that all a replay has to carry is the cursor."""
    reply = urllib3.request("GET", url, fields={"cursor": cursor}, timeout=10, retries=False)
    if reply.status == 429:
        seconds = urllib3.Retry().get_retry_after(reply) or 0
        raise Retry("the API answered 429", after=seconds)
    if reply.status != 200:
        raise (Retry if reply.status >= 500 else Fail)(f"the API answered {reply.status}")
    page = reply.json()
    # By id, because a page that a crash cuts off is copied again.
    CONTACTS.update({contact["id"]: contact["email"] for contact in page["contacts"]})
    return Page(len(page["contacts"]), page["next"])


@steps.step
def sync(task: Task[Source]) -> dict[str, int]:
    page, copied = Page(0, next_cursor=""), 0
    while page.next_cursor is not None:
        page = task.run("page", copy_page, task.params.url, page.next_cursor)
        copied += page.count
    return {"copied": copied}
