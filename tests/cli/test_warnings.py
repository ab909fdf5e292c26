"""A doubtful file loads, and each way of loading it says why it is doubtful."""

from pathlib import Path

import pytest

from foliot.settings import Settings
from foliot.startup import prepare

SOURCE = """id: doubtful
params_schema: { properties: { size: { default: 1 } } }
steps: { pack: { dispatch: pull } }
"""
DOUBT = "params_schema/properties/size/default is not applied (line 2)"


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("doubtful.yaml").write_text(SOURCE)
    return "doubtful.yaml"


@pytest.mark.parametrize("command", ["validate", "workflows register"])
def test_a_command(cli, file, command):
    result = cli(command, file)
    assert result.stdout.startswith(f"{file}: ")
    assert result.stderr.startswith(f"Warning: {file}: {DOUBT}")


def test_registering_the_same_content_again(cli, file):
    for _ in range(2):
        [reply] = cli.json("workflows register", file)
        [warning] = reply["warnings"]
        assert (reply["version"], warning[: len(DOUBT)]) == (1, DOUBT)


def test_a_start(file, caplog):
    prepare(Settings.from_environ({"FOLIOT_WORKFLOWS": file}), bind_hosts=[])
    assert f"serve: {file}: {DOUBT}" in caplog.text
