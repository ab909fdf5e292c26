import runpy
from datetime import timedelta
from itertools import pairwise

from tests.support.process import REPO

NIGHTLY = REPO / "examples" / "nightly"


def test_five_thousand_customers_go_at_ten_a_second(foliot):
    foliot.load(NIGHTLY / "workflow.yaml", steps=runpy.run_path(NIGHTLY / "handler.py")["steps"])
    foliot.advance(days=1)
    [run] = foliot.runs()
    assert run.steps["report"].output == {"synced": 4999, "missing": 1}
    deadlines = [task.deadline for task in run.steps["sync"].tasks]
    assert len(deadlines) == 5000
    assert {b - a for a, b in pairwise(deadlines)} == {timedelta(milliseconds=100)}
