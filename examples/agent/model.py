"""Put your own model in `ask_model`. This one follows a script, and needs no key."""

import re
from dataclasses import dataclass
from typing import Any


@dataclass
class ToolUse:
    name: str
    arguments: dict[str, Any]


@dataclass
class Message:
    role: str
    content: Any = None
    tool: ToolUse | None = None


def ask_model(messages: list[Message]) -> Message:
    order = re.search(r"[A-Z]-\d+", messages[0].content)
    last = messages[-1]
    if order is None:
        return Message("assistant", "Which order is this about?")
    if last.role == "user":
        return Message("assistant", tool=ToolUse("find_order", {"order": order[0]}))
    if "error" in last.content:
        return Message("assistant", f"I am sorry: {last.content['error']}.")
    if "refunded" in last.content:
        return Message("assistant", f"I have refunded order {order[0]}.")
    return Message("assistant", tool=ToolUse("refund", {"order": order[0]}))
