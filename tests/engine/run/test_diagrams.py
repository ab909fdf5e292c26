"""The manual's diagrams are the transition table. `UPDATE_DIAGRAMS=1` redraws them."""

import os
import re

import pytest

from foliot.engine.run import transitions
from tests.support.process import REPO

PAGE = REPO / "docs/reference/runs.md"


def diagram(table, first):
    arrows = {}
    for action, rule in table.items():
        for source in rule.sources:
            if rule.target not in (None, source):
                arrows.setdefault(f"{source} --> {rule.target}", []).append(
                    action.replace("_", " ")
                )
    lines = [
        f"[*] --> {first}",
        *(f"{arrow}: {', '.join(names)}" for arrow, names in arrows.items()),
    ]
    return "stateDiagram-v2\n" + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize(
    ("name", "table", "first"),
    [("run", transitions.RUN, "running"), ("step", transitions.STEP, "pending")],
)
def test_the_diagram_matches_the_table(name, table, first):
    block = re.compile(rf"(<!-- diagram: {name} -->\n```mermaid\n)(.*?)(?=```)", re.DOTALL)
    if os.environ.get("UPDATE_DIAGRAMS"):
        PAGE.write_text(block.sub(lambda found: found[1] + diagram(table, first), PAGE.read_text()))
    assert block.search(PAGE.read_text())[2] == diagram(table, first)
