"""Node.js, without which the tests of the TypeScript SDK are skipped."""

import fcntl
import shutil
import subprocess
from functools import cache

import pytest

from tests.support.process import REPO

SDK = REPO / "sdk/typescript"
BUILT_TESTS = REPO / "tests/conformance/typescript/dist"


def require_typescript():
    """Builds the SDK and its tests, if their source has changed."""
    if problem := _problem():
        pytest.skip(f"the TypeScript SDK needs Node.js 20 or later with npm, and {problem}")
    _build()


@cache
def _problem():
    if not (shutil.which("node") and shutil.which("npm")):
        return "they are not installed"
    version = subprocess.check_output(["node", "-p", "process.versions.node"], text=True).strip()
    return None if int(version.partition(".")[0]) >= 20 else f"this is {version}"


@cache
def _build():
    with (SDK / "package.json").open() as turn:  # Other processes of the suite may be at it.
        fcntl.flock(turn, fcntl.LOCK_EX)
        made = subprocess.run(["make", "typescript"], cwd=REPO, capture_output=True, text=True)
    assert made.returncode == 0, made.stdout + made.stderr
