import subprocess
import sys
import tomllib
from importlib import import_module

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import foliot_sdk
from foliot import sdk
from foliot_sdk import Steps, Task
from tests.support.merge_patch import merge_patch
from tests.support.process import REPO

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


def test_the_server_has_the_same_objects_under_its_own_name():
    assert all(getattr(sdk, name) is getattr(foliot_sdk, name) for name in foliot_sdk.__all__)
    assert import_module("foliot.sdk.replies").Run is foliot_sdk.replies.Run


def test_the_server_requires_whatever_the_sdk_does():
    project = tomllib.loads((REPO / "sdk/python/pyproject.toml").read_text())["project"]
    assert set(project["dependencies"]) <= set((REPO / "setup.cfg").read_text().split())
    assert foliot_sdk.__version__ == import_module("foliot").__version__


def test_neither_the_sdk_nor_the_plugin_loads_the_server():
    code = "import sys, foliot.sdk, foliot.testing.plugin; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"gevent", "peewee", "marshmallow", "flask"} & set(loaded)
    assert {name.split(".")[1] for name in loaded if name.startswith("foliot.")} == {
        "sdk",
        "testing",
    }
