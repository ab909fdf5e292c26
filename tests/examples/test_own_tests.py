"""Each example's own tests, run as its README says."""

import re
import runpy
import shutil
import subprocess
import sys

import pytest

from tests.support.process import REPO


@pytest.mark.parametrize(
    "name", ["orders", "deploy", "nightly", "dunning", "trip", "agent", "paging"]
)
def test_they_pass_and_leave_nothing_behind(name, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTEST_ADDOPTS", raising=False)
    folder = shutil.copytree(REPO / "examples" / name, tmp_path / name)
    before = set(folder.iterdir())
    # Other installed plugins take longer to load than these tests do to run.
    plugins = ["--disable-plugin-autoload", "-p", "foliot"]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", *plugins], cwd=folder, capture_output=True, text=True
    )
    assert re.search(r"^\d+ passed in", done.stdout, re.MULTILINE), done.stdout + done.stderr
    assert {path.name for path in set(folder.iterdir()) - before} <= {
        "__pycache__",
        ".pytest_cache",
    }


def test_the_tests_in_the_docs_pass(foliot, monkeypatch):
    orders = REPO / "examples" / "orders"
    page = (REPO / "docs/start/testing.md").read_text()
    names = {"steps": runpy.run_path(orders / "handler.py")["steps"]}
    code = "\n".join(re.findall(r"```python\n(.*?)```", page, re.DOTALL))
    exec(code.replace("from handler import steps", ""), names)
    monkeypatch.chdir(orders)
    first, second = (test for name, test in names.items() if name.startswith("test_"))
    first(foliot)
    second(foliot)
