"""Which workflows may answer at one address."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import fields

from foliot.workflows.model.trigger import Trigger
from foliot.workflows.model.workflow import Workflow

MAX_SHARERS = 32
"""One delivery is judged for all of them in one transaction."""


def collisions(workflows: Iterable[Workflow], prefix: str = "", advice: str = "") -> Iterator[str]:
    """What is wrong with the addresses of this whole set. Later workflows get the blame.

    `prefix` comes before each path, and `advice` is for workflows that did not mean to share.
    """
    by_path: defaultdict[str, list[tuple[str, Trigger]]] = defaultdict(list)
    for workflow in workflows:
        if workflow.trigger:
            by_path[workflow.trigger.path].append((workflow.id, workflow.trigger))
    for path, ((owner, first), *others) in by_path.items():
        for count, (name, trigger) in enumerate(others, 2):
            clash = (
                f"path collision on '{prefix}{path}' — workflow '{name}' conflicts with '{owner}'"
            )
            if not (first.shared or trigger.shared):
                yield clash + advice
            elif not (first.shared and trigger.shared):
                yield f"{clash}. To share the address, both must say 'shared: true'."
            elif key := _disagreement(first, trigger):
                yield f"{clash}. Workflows that share an address must have the same '{key}'."
            elif count > MAX_SHARERS:
                yield f"{clash}. At most {MAX_SHARERS} workflows can share an address."


def _disagreement(one: Trigger, other: Trigger) -> str | None:
    if (one.auth_mode, one.auth_options) != (other.auth_mode, other.auth_options):
        return "auth"
    for field in fields(one.manners):
        if getattr(one.manners, field.name) != getattr(other.manners, field.name):
            return field.name
    return None
