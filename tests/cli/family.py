"""The processes that `foliot dev` starts."""

from contextlib import suppress
from pathlib import Path


def living():
    """The parent of each process."""
    parents = {}
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            state, parent = status.read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                parents[int(status.parent.name)] = int(parent)
    return parents


def descendants(pid):
    parents, found = living(), [pid]
    for parent in found:
        found += [child for child, its_parent in parents.items() if its_parent == parent]
    assert len(found) > 3, "the server's master and worker, and the handler"
    return set(found[1:])
