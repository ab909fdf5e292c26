"""What is wrong with a workflow file, and how that is put to its author."""

import difflib
import heapq
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property

from foliot.common.jsontext import MAX_DEPTH
from foliot.common.logs import quoted
from foliot.workflows.model.display import one_line

Location = tuple[str | int, ...]

MAX_FAULTS = 25


@dataclass(frozen=True)
class Fault:
    location: Location
    problem: str
    advice: str = ""
    predicate: bool = False
    """The problem continues a sentence that the path begins, so no colon comes between them."""
    name: str | None = None
    """The key or name at fault within the location."""
    known: Collection[str] = field(default=(), repr=False, compare=False)
    """What `name` may be a typo for."""
    unlike: str | None = None
    """One of those that it would be no use to suggest."""
    line: int = 0

    @property
    def path(self) -> str:
        return "/".join(one_line(str(part), 70) for part in self.location)

    @cached_property
    def text(self) -> str:
        """All that follows the path: the problem, the line and the remedy."""
        return f"{self.problem} (line {self.line}){self._remedy}"

    @property
    def unplaced_text(self) -> str:
        """For a value that is in no file."""
        return self.problem + self._remedy

    @property
    def _remedy(self) -> str:
        known = [name for name in self.known if name != self.unlike]
        nearest = _nearest(self.name, known) if self.name else None
        advice = f"Did you mean {quoted(nearest)}?" if nearest else self.advice
        return f". {advice}" if advice else ""

    @property
    def sentence(self) -> str:
        if not self.location:
            return self.text
        return f"{self.path}{'' if self.predicate else ':'} {self.text}"

    def __str__(self) -> str:
        return f"Invalid workflow: {self.sentence}"


def first_few(faults: Iterable[Fault]) -> tuple[tuple[Fault, ...], int]:
    """In the file's order, and how many more there are."""
    ordered = sorted(faults, key=lambda fault: (fault.line, fault.problem))
    return tuple(ordered[:MAX_FAULTS]), len(ordered[MAX_FAULTS:])


class InvalidWorkflow(Exception):
    """`faults` holds the first few in the file's order, and `omitted` counts the rest."""

    def __init__(self, faults: Iterable[Fault]) -> None:
        self.faults, self.omitted = first_few(faults)

    def __str__(self) -> str:
        more = [f"Invalid workflow: and {self.omitted} more"] if self.omitted else []
        return "\n".join([*map(str, self.faults), *more])


def unreadable(problem: str, line: int, advice: str = "") -> InvalidWorkflow:
    """For a fault after which nothing more of the file can be judged."""
    return InvalidWorkflow([Fault((), problem, advice, line=line)])


def too_deep(line: int) -> InvalidWorkflow:
    return unreadable(f"the file is nested more than {MAX_DEPTH} levels deep", line)


def _nearest(name: str, known: Collection[str]) -> str | None:
    word = name[:70].lower()
    by_lower_case = {candidate[:70].lower(): candidate for candidate in known if candidate != name}
    matcher = difflib.SequenceMatcher(b=word)

    def shared_letters(candidate: str) -> float:
        matcher.set_seq1(candidate)
        return matcher.quick_ratio()

    # The full comparison is too slow to run against a thousand step names.
    likely = heapq.nlargest(20, by_lower_case, key=shared_letters)
    matches = difflib.get_close_matches(word, likely, n=1)
    return by_lower_case[matches[0]] if matches else None
