"""Writing to the terminal. All text passes through `text`, so none of it can act on the screen."""

import json
from collections.abc import Iterable, Mapping, Sequence

import click
from rich.console import Console
from rich.text import Text

from foliot.common import jsontext
from foliot.common.jsontext import Json

Cell = Text | str | int | float | None

_GAP = 2
_NARROWEST_LAST_COLUMN = 16
_STYLES = {
    "green": ("completed", "succeeded", "accepted", "applied"),
    "red": ("failed", "rejected", "forbidden", "stuck"),
    "yellow": ("waiting", "paused", "retrying", "undoing", "due"),
    "cyan": ("running",),
    "dim": ("pending", "skipped", "cancelled", "ignored", "deduplicated", "abandoned"),
}
_STYLE_OF = {word: style for style, words in _STYLES.items() for word in words}


def escaped(words: str) -> str:
    if words.isprintable():
        return words
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in words)


def escaped_lines(words: str) -> str:
    return "\n".join(escaped(line.removesuffix("\r").expandtabs(4)) for line in words.split("\n"))


def text(cell: Cell, style: str = "") -> Text:
    if isinstance(cell, Text):
        return cell
    return Text("-", "dim") if cell is None else Text(escaped(str(cell)), style)


def line(*cells: Cell) -> Text:
    return Text().join(map(text, cells))


def status(word: str) -> Text:
    return text(word, _STYLE_OF.get(word, ""))


def brief(value: Json, limit: int = 200) -> str:
    """A value's JSON on one line, cut short."""
    dumped = jsontext.dump(value)
    return dumped if len(dumped) <= limit else f"{dumped[:limit]}…"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def show(*lines: Cell, stderr: bool = False) -> None:
    console(stderr=stderr).print(Text("\n").join(map(text, lines)))


def note(words: str) -> None:
    """For the person at the terminal, and not for a program that reads the output."""
    show(text(words, "dim"), stderr=True)


def show_json(value: Json, *, indent: int | None = 2) -> None:
    # As ASCII, in which every control character is escaped.
    click.echo(json.dumps(value, indent=indent))


def table(
    headings: Sequence[str], rows: Iterable[Sequence[Cell]], *, wrap: bool = False
) -> list[Text]:
    return _columns([[text(heading, "bold") for heading in headings], *rows], wrap=wrap)


def facts(named: Mapping[str, Cell]) -> list[Text]:
    """Leaves out those that have no value."""
    known = [(text(name, "dim"), value) for name, value in named.items() if value is not None]
    return _columns(known, wrap=True)


def _columns(rows: Iterable[Sequence[Cell]], *, wrap: bool) -> list[Text]:
    """Only the last column is wrapped or cut, and only on a screen, so ids can be copied."""
    cells = [[text(cell) for cell in row] for row in rows]
    widths = [max(cell.cell_len for cell in column) + _GAP for column in zip(*cells, strict=True)]
    screen, indent = console(), sum(widths[:-1])
    room = screen.width - indent if screen.is_terminal else None
    lines = []
    for *others, last in cells:
        start = line(
            *(
                line(cell, " " * (width - cell.cell_len))
                for cell, width in zip(others, widths, strict=False)
            )
        )
        if room is None or last.cell_len <= room:
            lines.append(start + last)
        elif room < _NARROWEST_LAST_COLUMN:
            lines += [start, line("  ", *_fitted(last, screen, screen.width - 2, wrap=False))]
        else:
            first, *rest = _fitted(last, screen, room, wrap=wrap)
            lines += [start + first, *(line(" " * indent, more) for more in rest)]
    for finished in lines:
        finished.rstrip()
    return lines


def _fitted(cell: Text, screen: Console, room: int, *, wrap: bool) -> list[Text]:
    # A single word, such as a key or an address, stays whole.
    if " " not in cell.plain:
        return [cell]
    return list(cell.wrap(screen, room, overflow="fold" if wrap else "ellipsis", no_wrap=not wrap))
