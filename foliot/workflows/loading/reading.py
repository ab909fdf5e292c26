"""From the bytes of a YAML 1.2 or JSON file to a tree of plain JSON values."""

import json
import math
import re

from ruamel.yaml import events

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.workflows.loading.faults import Fault, unreadable
from foliot.workflows.loading.tree import MAX_FILE_BYTES, Node, TreeBuilder
from foliot.workflows.loading.yaml_syntax import yaml_events

_JSON_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[\[\]{}\n]|[^\s,:\[\]{}]+')
_LINE_BREAK = re.compile(r"\r\n?")

_WORDS = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_DECIMAL = re.compile(r"[-+]?[0-9]+(_[0-9]{3})*")
_OTHER_BASE = re.compile(r"0o[0-7]{1,1000}|0x[0-9a-fA-F]{1,1000}")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF)|\.(nan|NaN|NAN)")


def source_text(source: bytes) -> str:
    return source.decode(json.detect_encoding(source))


def checked_text(source: bytes) -> str:
    if len(source) > MAX_FILE_BYTES:
        raise unreadable("the file is over the limit of 256 KiB", 1)
    try:
        # YAML 1.2 allows the same encodings as JSON, and tells them apart in the same way.
        return source_text(source)
    except UnicodeDecodeError as error:
        line = source.count(b"\n", 0, error.start) + 1
        raise unreadable("the file is not UTF-8 text", line, "Save it as UTF-8.") from None


def read_tree(source: bytes) -> tuple[Node, list[Fault]]:
    """The tree, and the faults that did not stop the reading."""
    text = _LINE_BREAK.sub("\n", checked_text(source))
    tree = TreeBuilder()
    try:
        jsontext.parse(text.encode())
    except jsontext.InvalidJson:
        for event, line in yaml_events(text):
            _take(event, line, tree)
    else:
        _read_json(text, tree)
    return tree.root, tree.faults


def _read_json(text: str, tree: TreeBuilder) -> None:
    """The text is known to be JSON, not all of which the YAML parser would take."""
    line = 1
    for token in _JSON_TOKEN.findall(text):
        if token == "\n":
            line += 1
        elif token in ("{", "["):
            tree.open({} if token == "{" else [], line)
        elif token in ("}", "]"):
            tree.close()
        else:
            value = jsontext.load(token)
            tree.scalar(Node(value, line, value if isinstance(value, str) else token))


def _take(event: events.Event, line: int, tree: TreeBuilder) -> None:
    if getattr(event, "tag", None):
        advice = "Put text that starts with ! in quotes."
        raise unreadable("YAML tags are not supported", line, advice)
    match event:
        case events.DocumentStartEvent() if event.version not in (None, (1, 2)):
            raise unreadable("the file must be YAML 1.2", line, "Remove the %YAML line.")
        case events.MappingEndEvent() | events.SequenceEndEvent():
            tree.close()
        case events.ScalarEvent(value="", style=None) if tree.root.value is not None:
            pass  # A closing `---` starts an empty document.
        case events.NodeEvent() if tree.root.value is not None:
            advice = "Give each workflow a file of its own."
            raise unreadable("the file holds more than one YAML document", line, advice)
        case events.AliasEvent():
            tree.alias(event.anchor, line)
        case events.MappingStartEvent():
            tree.open({}, line, event.anchor)
        case events.SequenceStartEvent():
            tree.open([], line, event.anchor)
        case events.ScalarEvent(style=None):
            text = event.value
            tree.scalar(Node(_unquoted(text, line), line, text, merges=text == "<<"), event.anchor)
        case events.ScalarEvent():
            text = _join_surrogates(event.value, line)
            tree.scalar(Node(text, line, text), event.anchor)


def _unquoted(text: str, line: int) -> Json:
    """YAML 1.2's core schema, in which `on`, `no` and dates are text; and `100_000`."""
    if text in _WORDS:
        return _WORDS[text]
    if _OTHER_BASE.fullmatch(text):
        return int(text, 0)
    try:
        if _DECIMAL.fullmatch(text):
            return int(text)
        if not (_FLOAT.fullmatch(text) or _NOT_FINITE.fullmatch(text)):
            return text
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise unreadable(
        "a number is too large or not finite", line, "If it is text, put it in quotes."
    )


def _join_surrogates(text: str, line: int) -> str:
    try:
        return text.encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeDecodeError:
        raise unreadable("a string holds half of a surrogate pair", line) from None
