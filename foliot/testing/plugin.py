"""The pytest plugin. The server is imported only once a test asks for the fixture."""

from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from foliot.testing.harness import Harness


@pytest.fixture
def foliot(request: pytest.FixtureRequest) -> Iterator["Harness"]:
    """Foliot's engine in this process, with an empty database and a clock that the test moves."""
    from foliot.testing.harness import Harness

    root = request.config.rootpath
    above = [folder for folder in request.path.parents[1:] if folder.is_relative_to(root)]
    with closing(Harness([request.path.parent, *above])) as harness:
        yield harness
