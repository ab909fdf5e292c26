"""Senders' published example payloads, which are kept outside the project."""

import os
from pathlib import Path

from tests.support.process import REPO

DATA = Path(os.environ.get("TEST_PAYLOADS_DIR", REPO.parent / "shared" / "data"))
"""It has a folder for each sender."""
