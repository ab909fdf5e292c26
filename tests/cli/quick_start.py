"""Doing what docs/start/quick-start.md says, with a Foliot that is already installed."""

import os
import re
import shlex
import subprocess
from contextlib import contextmanager

from tests.support.process import REPO, Process

# Times, ids, tokens and the like are different every time.
_VARYING = r"\d\d:\d\d:\d\d|\b[0-9a-f]{8}\b|…"


def blocks():
    page = (REPO / "docs/start/quick-start.md").read_text()
    return re.findall(r"^```(sh|text)\n(.*?)^```", page, re.DOTALL | re.MULTILINE)


def pattern_of(shown):
    """The lines of the page, in order, among whatever else is printed."""
    lines = (re.split(_VARYING, line) for line in shown.splitlines() if line)
    exact = (".*".join(map(re.escape, parts)) for parts in lines)
    return r"[\s\S]*?".join(re.sub(r"(\\ )+", " +", line) for line in exact)


@contextmanager
def following_the_quick_start(programs, folder):
    """Gives the first terminal's `foliot dev`, still running, once the page is done."""
    (_, install), (_, first), *rest = blocks()
    assert "pip install" in install
    environ = {name: value for name, value in os.environ.items() if not name.startswith("FOLIOT_")}
    environ |= {"PATH": f"{programs}{os.pathsep}{environ['PATH']}", "FOLIOT_INSTANCE_DIR": ""}

    def shell(script, cwd):
        done = subprocess.run(["sh", "-ec", script], cwd=cwd, env=environ, capture_output=True)
        assert done.returncode == 0, (script, done.stdout, done.stderr)
        return done.stdout.decode()

    *before, serving = first.splitlines()
    project = shell("\n".join([*before, "pwd"]), folder).splitlines()[-1]
    program, *arguments = shlex.split(serving)
    command = [programs / program, *arguments]
    with Process(command, folder, cwd=project, env=environ | {"FOLIOT_PORT": "0"}) as dev:
        environ["FOLIOT_URL"] = dev.wait_for_log(r"Address: +(\S+)")[1]
        printed = ""
        for kind, block in rest:
            if kind == "sh":
                printed = shell(block, project)
            elif re.match(r"\d\d:\d\d:\d\d  (dev|delivery) ", block):
                dev.wait_for_log(pattern_of(block))
            else:
                assert re.search(pattern_of(block), printed), (block, printed)
        yield dev
