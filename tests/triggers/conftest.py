from contextlib import ExitStack, closing

import pytest

from tests.support.local import Local


@pytest.fixture
def with_files(database):
    """Starts Foliot in this process with workflow files, on this test's database."""
    with ExitStack() as stack:
        yield lambda *files: stack.enter_context(
            closing(Local(database | {"FOLIOT_WORKFLOWS": ",".join(map(str, files))}))
        )
