"""Reading variables that have been through an env file.

The SDK may import nothing of the server, so this repeats the rules of `foliot.common.environment`.
A test holds the two equal.
"""

import os
import re

_IN_QUOTES = re.compile(r""""[^"]*"|'[^']*'""")
# None of these can be undone safely: each may also be what was meant.
_TRACES = {
    r"[\r\n]": "has a line break in it",
    r"\s#": "seems to end in a # comment, which needs a line of its own",
    r"""(^|[:,])(["']).*\2($|,)|^[\u201c\u2018]""": "has quotes that count as part of it",
    r"\$\{\w+.*\}|\$\(\w+\)|^\$[A-Z_][A-Z0-9_]*$": "names a variable that nothing has expanded",
    r"\\[rn]$": r"ends in a \n or \r written out as two characters",
}


def setting(given: str | None, variable: str, *, keep_quotes: bool = False) -> str:
    """What the program gave, or else the variable, without what an env file leaves around it."""
    text = os.environ.get(variable, "") if given is None else given
    bare = text.strip().lstrip("\ufeff").strip()
    return bare[1:-1].strip() if _IN_QUOTES.fullmatch(bare) and not keep_quotes else bare


def damage(value: str) -> str | None:
    """What seems to have happened to a value, as the rest of a sentence. It quotes none of it."""
    return next((words for trace, words in _TRACES.items() if re.search(trace, value)), None)


def with_cause(message: str, value: str) -> str:
    """A message that refuses the value, followed by the likely cause if one shows."""
    cause = damage(value)
    return f"{message.rstrip('.')}. The value {cause}." if cause else message
