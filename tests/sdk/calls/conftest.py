import pytest

from tests.sdk.calls.functions import starter


@pytest.fixture(params=["with a client", "with none"])
def start(request, foliot, tmp_path):
    if request.param == "with none":
        foliot.replay_each_call()
    return starter(foliot, tmp_path)


@pytest.fixture
def start_once(foliot, tmp_path):
    """For a test in which a client makes no difference, or is needed."""
    return starter(foliot, tmp_path)
