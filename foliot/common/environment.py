"""Reading variables that have been through an env file, a secret store or an orchestrator."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping

_BYTE_ORDER_MARK = "\ufeff"
_IN_QUOTES = re.compile(r""""[^"]*"|'[^']*'""")
# Kubernetes and `docker --link` set NAME_PORT to this for each service that a container can see.
_SERVICE_LINK = re.compile(r"(tcp|udp|sctp)://\S+:[0-9]+")
# None of these can be undone safely: each may also be what was meant.
_TRACES = {
    r"[\r\n]": "has a line break in it",
    r"\s#": "seems to end in a # comment, which needs a line of its own",
    r"""(^|[:,])(["']).*\2($|,)|^[\u201c\u2018]""": "has quotes that count as part of it",
    r"\$\{\w+.*\}|\$\(\w+\)|^\$[A-Z_][A-Z0-9_]*$": "names a variable that nothing has expanded",
    r"\\[rn]$": r"ends in a \n or \r written out as two characters",
}


def variable(name: str, environ: Mapping[str, str] = os.environ) -> str:
    """Its value without whitespace, a byte order mark or quotes around it. Empty if unset."""
    text = environ.get(name, "").strip()
    if name.endswith("_PORT") and _SERVICE_LINK.fullmatch(text):
        return ""
    bare = text.removeprefix(_BYTE_ORDER_MARK).strip()
    if _IN_QUOTES.fullmatch(bare):
        bare = bare[1:-1].strip()
    # A folder that really has such a name may hold the database.
    return text if bare != text and os.path.lexists(text) else bare


def damage(value: str) -> str | None:
    """What seems to have happened to a value, as the rest of a sentence. It quotes none of it."""
    return next((words for trace, words in _TRACES.items() if re.search(trace, value)), None)


def with_cause(message: str, value: str) -> str:
    """A message that refuses the value, followed by the likely cause if one shows."""
    cause = damage(value.strip())
    return f"{message.rstrip('.')}. The value {cause}." if cause else message


def damage_warnings(values: Mapping[str, str]) -> Iterator[str]:
    for name, value in values.items():
        if cause := damage(value):
            yield f"{name} {cause}. It is used as it stands."


def name_warnings(wanted: Iterable[str]) -> Iterator[str]:
    """For each of these variables that is unset because its name arrived with something on it."""
    unset = {name for name in wanted if name not in os.environ}
    for given in sorted(os.environ):
        name = given.removeprefix(_BYTE_ORDER_MARK).strip().removeprefix("export ")
        if name in unset:
            yield (
                f"{name} is not set, because its name arrived as {given!a}. Save the env file "
                "with no byte order mark, no 'export' and no spaces around a name."
            )
