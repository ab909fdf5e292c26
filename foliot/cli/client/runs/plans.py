"""What a repair will set going, and what to know before saying yes."""

from rich.text import Text

from foliot.cli import terminal
from foliot.cli.terminal import counted, text
from foliot.common.jsontext import Json

_ACTIONS = {"run": ("will run", "cyan"), "may_run": ("may run", ""), "skip": ("skipped", "dim")}


def plan_lines(repaired: Json) -> list[Text]:
    rows: list[list[terminal.Cell]] = [
        [_subject(entry), text(*_ACTIONS[entry["action"]]), entry["why"]]
        for entry in repaired["plan"]
    ]
    lines = terminal.table(["STEP", "PLAN", "WHY"], rows, wrap=True)
    warnings = [warning_line(warning["message"]) for warning in repaired["warnings"]]
    return [
        *(lines if rows else [text("Nothing more will run.")]),
        *([Text(), *warnings] if warnings else []),
    ]


def plan_words(repaired: Json) -> str:
    """On one line, which runs with the same plan share."""
    parts = []
    for action in ("run", "may_run"):
        if names := [entry["step"] for entry in repaired["plan"] if entry["action"] == action]:
            parts.append(f"{_ACTIONS[action][0]} {', '.join(names)}")
    return "; ".join(parts)


def warning_line(message: str) -> Text:
    return terminal.line(text("Warning: ", "bold yellow"), _as_typed(message))


def _as_typed(message: str) -> str:
    return message.replace("with dropSignals", "with --drop-signals")


def _subject(entry: Json) -> str:
    items = entry["items"]
    return f"{entry['step']} ({counted(items, 'item')})" if items else str(entry["step"])
