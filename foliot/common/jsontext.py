"""The one JSON parser and writer. What `parse` accepts, every database and handler can take."""

import json
import math
import re
import sys
from typing import Any, NoReturn, TypeAlias

Json: TypeAlias = Any

MAX_DEPTH = 100

_TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"
_SURROGATE_ESCAPE = re.compile(r"\\u[dD][89a-fA-F]")
_DIGITS_AS_ZERO = bytes.maketrans(b"123456789", b"000000000")
_ONE_KIND_OF_BRACKET = bytes.maketrans(b"{}", b"[]")
_NOT_MARKS = bytes(set(range(256)) - set(b'{}[]"'))


class InvalidJson(ValueError):
    """Says what is wrong and where, never quoting the text."""


def _refuse_constant(name: str) -> NoReturn:
    raise InvalidJson(f"{name} is not a JSON value")


def _finite_float(text: str) -> float:
    value = float(text)
    if math.isinf(value):
        raise InvalidJson("a number is too large")
    return value


def _integer_or_infinity(text: str) -> int | float:
    try:
        return int(text)
    except ValueError:  # Python refuses thousands of digits, which take quadratic time.
        return math.inf


_decoder = json.JSONDecoder(parse_constant=_refuse_constant, parse_float=_finite_float)
_event_decoder = json.JSONDecoder(parse_constant=_refuse_constant, parse_int=_integer_or_infinity)
_quick_event_decoder = json.JSONDecoder(parse_constant=_refuse_constant)
_encoder = json.JSONEncoder(
    ensure_ascii=False, allow_nan=False, check_circular=False, separators=(",", ":")
)


def parse(data: bytes) -> Json:
    """Read JSON that came from outside."""
    text, value = _decode(data, _decoder)
    _check_depth(text)
    if _SURROGATE_ESCAPE.search(text):
        dump_checked(value)
    return value


def parse_event(data: bytes) -> Json:
    """Read JSON of which only parts are wanted. Pass each through `dump_checked` to keep it.

    Text may hold half of a surrogate pair, and a number that is too large is an infinity.
    """
    # Calling Python for each integer triples the time, so that is only for a body that needs it.
    return _decode(data, _event_decoder if _has_long_number(data) else _quick_event_decoder)[1]


def _has_long_number(data: bytes) -> bool:
    return b"0" * sys.int_info.str_digits_check_threshold in data.translate(_DIGITS_AS_ZERO)


def dump_checked(value: Json) -> str:
    """Raises `InvalidJson` for a value that `parse` would have refused."""
    try:
        text = dump(value)
        text.encode()
    except UnicodeEncodeError:
        raise InvalidJson("a string holds half of a surrogate pair") from None
    except RecursionError:
        raise InvalidJson(_TOO_DEEP) from None
    except ValueError:
        raise InvalidJson("a number is too large") from None
    _check_depth(text)
    return text


def _decode(data: bytes, decoder: json.JSONDecoder) -> tuple[str, Json]:
    try:
        text = data.decode().removeprefix("\ufeff")
        return text, decoder.decode(text)
    except InvalidJson:
        raise
    except json.JSONDecodeError as error:
        raise InvalidJson(f"{error.msg} (line {error.lineno}, column {error.colno})") from None
    except UnicodeDecodeError:
        raise InvalidJson("it is not UTF-8 text") from None
    except RecursionError:
        raise InvalidJson(_TOO_DEEP) from None
    except ValueError:
        raise InvalidJson("an integer has too many digits") from None


def _check_depth(text: str) -> None:
    if text.count("{") + text.count("[") > MAX_DEPTH and depth(text) > MAX_DEPTH:
        raise InvalidJson(_TOO_DEEP)


def load(text: str) -> Json:
    """Read JSON that `dump` wrote."""
    return json.loads(text)


def dump(value: Json) -> str:
    return "null" if value is None else _encoder.encode(value)


def depth(text: str) -> int:
    """Of valid JSON, up to one past the limit. Walking the parsed value takes ten times as long."""
    unescaped = text.encode().replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = unescaped.translate(_ONE_KIND_OF_BRACKET, _NOT_MARKS).replace(b'""', b"")
    brackets = b"".join(marks.split(b'"')[::2])  # Every second part is inside a string.
    levels = 0
    while brackets and levels <= MAX_DEPTH:
        brackets, levels = brackets.replace(b"[]", b""), levels + 1
    return levels


def same(left: Json, right: Json) -> bool:
    """Equality as JSON has it: `1` equals `1.0`, but not `true`."""
    if isinstance(left, dict) and isinstance(right, dict):
        return left.keys() == right.keys() and all(same(v, right[k]) for k, v in left.items())
    if isinstance(left, list) and isinstance(right, list):
        return len(left) == len(right) and all(map(same, left, right))
    return isinstance(left, bool) == isinstance(right, bool) and bool(left == right)
