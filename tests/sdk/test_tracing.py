import pytest
from opentelemetry import trace

from foliot_sdk import tracing
from foliot_sdk.running.attempt import Attempt
from foliot_sdk.running.outcomes import Completed
from tests.sdk.hosting import WAYS_TO_RUN, new_task

PARENT = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01"


def plain(task):
    return tracing.headers().get("traceparent")


async def awaited(task):
    return plain(task)


@pytest.mark.parametrize("way", WAYS_TO_RUN)
@pytest.mark.parametrize("step", [plain, awaited])
def test_a_step_and_its_requests_are_in_the_trace_of_its_task(way, step):
    for given, seen in ((PARENT, f'"{PARENT}"'), (None, "null"), ("nonsense", "null")):
        task = new_task()
        task.traceparent = given
        outcome = WAYS_TO_RUN[way](Attempt(step, task, 20))
        assert outcome == Completed(f'{{"output":{seen}}}'.encode())
    assert not trace.get_current_span().get_span_context().is_valid


def test_a_span_that_has_joined_the_trace_already_stays_the_parent():
    of_the_request = PARENT.replace("b7ad", "0000")
    with tracing.continuing(of_the_request), tracing.continuing(PARENT):
        assert tracing.headers() == {"traceparent": of_the_request}
