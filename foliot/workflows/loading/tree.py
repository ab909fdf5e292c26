"""A file's JSON values together with their lines, put together within the limits."""

from dataclasses import dataclass, field, replace

from foliot.common.jsontext import MAX_DEPTH, Json
from foliot.common.logs import quoted
from foliot.workflows.loading.faults import Fault, Location, too_deep, unreadable

MAX_FILE_BYTES = 256 * 1024


@dataclass(slots=True)
class Node:
    value: Json
    line: int
    text: str = ""
    """A scalar as it was written."""
    merges: bool = False
    """This is YAML's `<<` key."""
    children: dict[str | int, "Node"] = field(default_factory=dict)
    size: int = 0
    depth: int = 0

    def find(self, location: Location) -> "Node":
        """The node there or, if there is none, the last one on the way."""
        node = self
        for part in location:
            if part not in node.children:
                break
            node = node.children[part]
        return node


@dataclass
class _Open:
    node: Node
    anchor: str | None
    size_before: int
    key: Node | None = None
    merged: list[Node] = field(default_factory=list)


class TreeBuilder:
    """Takes a parser's events in order. An alias is counted at its full size but never copied."""

    def __init__(self) -> None:
        self.root = Node(None, 1)
        self.faults: list[Fault] = []
        self._open: list[_Open] = []
        self._anchors: dict[str, Node] = {}
        self._size = 0

    def scalar(self, node: Node, anchor: str | None = None) -> None:
        node.size = len(node.text) + 1
        self._grow(node)
        self._attach(node, anchor)

    def alias(self, anchor: str, line: int) -> None:
        if anchor not in self._anchors:
            advice = "An anchor must end before its alias. Put text that starts with * in quotes."
            raise unreadable("an alias names no earlier anchor", line, advice)
        node = replace(self._anchors[anchor], line=line)
        self._grow(node)
        self._attach(node, None)

    def open(self, empty: Json, line: int, anchor: str | None = None) -> None:
        container = _Open(Node(empty, line, size=1, depth=1), anchor, self._size)
        self._grow(container.node)
        self._open.append(container)
        if anchor:
            self._anchors.pop(anchor, None)

    def close(self) -> None:
        container = self._open.pop()
        node = container.node
        for source in container.merged:
            for key, child in source.children.items():
                node.children.setdefault(key, child)
        values = {key: child.value for key, child in node.children.items()}
        node.value = values if isinstance(node.value, dict) else list(values.values())
        node.size = self._size - container.size_before
        node.depth = 1 + max((child.depth for child in node.children.values()), default=0)
        self._attach(node, container.anchor)

    def _grow(self, node: Node) -> None:
        self._size += node.size
        if self._size > MAX_FILE_BYTES:
            raise unreadable("the file is over 256 KiB once its aliases are expanded", node.line)
        if len(self._open) + node.depth > MAX_DEPTH:
            raise too_deep(node.line)

    def _attach(self, node: Node, anchor: str | None) -> None:
        if anchor:
            self._anchors[anchor] = node
        if not self._open:
            self.root = node
            return
        parent = self._open[-1]
        if isinstance(parent.node.value, list):
            parent.node.children[len(parent.node.children)] = node
        elif parent.key is not None:
            self._set(parent, parent.key, node)
            parent.key = None
        elif node.depth:
            advice = "Put text that starts with { or [ in quotes."
            raise unreadable("a key must be text, not a list or a map", node.line, advice)
        else:
            parent.key = node

    def _set(self, parent: _Open, key: Node, node: Node) -> None:
        if key.merges:
            sources = list(node.children.values()) if isinstance(node.value, list) else [node]
            if not all(isinstance(source.value, dict) for source in sources):
                raise unreadable("<< takes a map or a list of maps", key.line)
            parent.merged += sources
        elif first := parent.node.children.get(key.text):
            advice = f"It first appears on line {first.line}."
            problem = f"duplicate key {quoted(key.text)}"
            self.faults.append(Fault(self._location(), problem, advice, line=key.line))
        else:
            # Keys keep their spelling, so that a step may be called 404 or null.
            parent.node.children[key.text] = replace(node, line=key.line)

    def _location(self) -> Location:
        return tuple(
            container.key.text if container.key else len(container.node.children)
            for container in self._open[:-1]
        )
