"""What one of `foliot doctor`'s checks found."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    level: Literal["ok", "warning", "problem"]
    """A problem stops a start, or some of the work. A warning is a risk."""
    text: str
