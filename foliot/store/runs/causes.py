"""What an error's message says apart from its numbers and ids, so that like failures add up."""

import re

from foliot.store.db.text import digest
from foliot.store.runs.records import Failure

# Each branch looks behind, so that it is tried once for a word and not at each of its letters.
_PARTICULAR = re.compile(
    r"""
      (?<![\w.+-]) [\w.+-]+ @ [\w.-]+                               # an email address
    | (?<![\w-]) (?=[a-zA-Z_-]*\d) [\w-]{20,}                       # a UUID, or a long token
    | (?<![^\W_]) [a-zA-Z]* \d [^\W_]*                              # any word with a digit
    | (?<=[a-z]_) (?=[a-z]*[A-Z]) [^\W_]{10,}                       # as in cus_NffrFeUfNV
    """,
    re.ASCII | re.VERBOSE,
)
_JOINED = re.compile(r"-?#(?:[-+.,:/_]#)*")


def cause_of(failure: Failure) -> str:
    return digest(_JOINED.sub("#", _PARTICULAR.sub("#", failure.message)))[:12]
