import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foliot_sdk import Steps, Task
from tests.support.merge_patch import merge_patch

KEYS = st.sampled_from("ab")
VALUES = st.recursive(
    st.none() | st.integers(0, 1), lambda v: st.dictionaries(KEYS, v), max_leaves=5
)
OBJECTS = st.dictionaries(KEYS, VALUES)


@settings(derandomize=True, database=None, deadline=None, max_examples=150)
@given(OBJECTS, st.lists(OBJECTS, max_size=4))
def test_several_patches_act_as_they_would_in_turn(state, patches):
    unused = ["id", "attempt", "attempt_token", "deadline", "app_id", "workflow", "version"]
    task = Task(**dict.fromkeys([*unused, "run_id", "step", "params", "inputs"]), state=state)
    expected = state
    for patch in patches:
        task.patch_state(patch)
        expected = merge_patch(expected, patch)
    assert merge_patch(state, task.state_patch) == task.state == expected


def test_a_workflows_own_function_wins_and_none_is_defined_twice():
    steps = Steps()
    assert steps.step(len) is len
    steps.step("len", workflow="other")(abs)
    assert (steps.find("flow", "len"), steps.find("other", "len")) == (len, abs)
    with pytest.raises(ValueError, match="already a function for step 'len'"):
        steps.step("len")(abs)


def test_neither_the_sdk_nor_the_plugin_loads_the_server():
    code = "import sys, foliot.sdk, foliot.testing.plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"gevent", "peewee", "marshmallow", "flask"} & set(loaded)
    assert {name.split(".")[1] for name in loaded if name.startswith("foliot.")} == {
        "sdk",
        "testing",
    }
