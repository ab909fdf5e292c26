"""The YAML parser, and its complaints put in a form that the file's author can act on."""

import re
from collections.abc import Iterator

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.events import Event
from ruamel.yaml.reader import ReaderError
from ruamel.yaml.scanner import Scanner

from foliot.common.jsontext import MAX_DEPTH
from foliot.workflows.loading.faults import InvalidWorkflow, too_deep, unreadable
from foliot.workflows.model.display import one_line

_USUAL_CAUSES = (
    (re.compile(r"^ *```", re.MULTILINE), "Remove the ``` lines."),
    (re.compile(r"(^|\s)(//|/\*)"), "JSON has no comments, and YAML's start with #."),
    (re.compile("\N{NO-BREAK SPACE}"), "Replace the no-break spaces with ordinary ones."),
    (re.compile(r"\bcron: +[*@].*\Z"), "Put the cron line in quotes."),
    # Only on the parser's own line: a tab on an earlier one has already been accepted.
    (re.compile(r"\t.*\Z"), "Use spaces instead of tabs."),
)


class _Scanner(Scanner):
    def fetch_more_tokens(self) -> None:
        # The scanner runs far ahead of the events, and each open bracket slows every later token.
        if self.flow_level > MAX_DEPTH:
            raise too_deep(self.reader.line + 1)
        super().fetch_more_tokens()

    def scan_to_next_token(self) -> None:
        """YAML forbids a tab only as indentation; ruamel refuses it between any two tokens."""
        super().scan_to_next_token()
        while self.reader.peek() == "\t":
            blanks = 1
            while self.reader.peek(blanks) in " \t":
                blanks += 1
            if self.allow_simple_key and self.reader.peek(blanks) not in "#\n\0":
                return
            self.reader.forward(blanks)
            super().scan_to_next_token()


def yaml_events(text: str) -> Iterator[tuple[Event, int]]:
    """Each event with its line."""
    parser = YAML(typ="safe", pure=True)
    parser.Scanner = _Scanner
    line = 1
    try:
        for event in parser.parse(text):
            line = event.start_mark.line + 1
            yield event, line
    except MarkedYAMLError as error:
        raise _syntax_error(error, text) from None
    except ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise unreadable(f"the file holds the character U+{error.character:04X}", line) from None
    except (AssertionError, OverflowError, ValueError):
        # How the parser meets an unknown %YAML version, or an escape beyond Unicode.
        raise unreadable("the file is not valid YAML 1.2", line) from None


def _syntax_error(error: MarkedYAMLError, text: str) -> InvalidWorkflow:
    """Leaves out the parser's excerpt of the file, which may hold a secret."""
    line = error.problem_mark.line + 1
    start = error.context_mark.line + 1 if error.context_mark else line
    advice = "Check the indentation, and put text that holds : [ ] { or } in quotes."
    if error.context and start != line:
        advice = f"That was {error.context} from line {start}."
    # The parser often notices a mistake only on a later line.
    nearby = "\n".join(text.split("\n")[max(line - 3, 0) : line])
    advice = next((remedy for cause, remedy in _USUAL_CAUSES if cause.search(nearby)), advice)
    return unreadable(f"not valid YAML or JSON: {one_line(error.problem)}", line, advice)
