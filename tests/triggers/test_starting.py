"""What `serve` and `listen` say about the files that they are given."""

import pytest

from foliot.errors import StartupError
from foliot.settings import Settings
from foliot.startup import prepare
from tests.support.process import Process, foliot
from tests.triggers.sending import TOKEN, write_file

both_commands = pytest.mark.parametrize("command", ["listen", "serve"])


def last_words(folder, command, *files, env=None):
    with Process(foliot(command, "--port", 0, *files), folder, env=env) as process:
        assert process.wait_for_exit() == 1
        return process.log.strip()


@both_commands
def test_a_path_collision(tmp_path, command):
    files = write_file(tmp_path, "open"), write_file(tmp_path, "dup", path="/open")
    assert last_words(tmp_path, command, *files) == (
        f"Error: {command}: path collision on '/open' — workflow 'dup' conflicts with 'open'"
    )


@pytest.mark.parametrize(
    ("command", "env", "problem"),
    [
        ("listen", {}, "is not set"),
        ("serve", {}, "is not set"),
        ("listen", {"HOOK_SECRET": ""}, "is empty"),
        ("serve", {"HOOK_SECRET": "value\n"}, "ends in a newline; remove it"),
    ],
)
def test_a_secret_variable_that_will_not_do(tmp_path, command, env, problem):
    file = write_file(tmp_path, "shared", auth=TOKEN)
    assert last_words(tmp_path, command, file, env=env) == (
        f"Error: {command}: workflow 'shared' references secret env var 'HOOK_SECRET' "
        f"which {problem}"
    )


def test_listen_needs_a_trigger(tmp_path):
    (tmp_path / "plain.yaml").write_text("id: plain\nsteps: {a: }")
    assert last_words(tmp_path, "listen", "plain.yaml") == (
        "Error: no workflows with a trigger: block to mount."
    )


@both_commands
def test_the_warning_about_no_verification(tmp_path, command):
    (tmp_path / "plain.yaml").write_text("id: plain\nsteps: {a: }")
    files = write_file(tmp_path, "open"), "plain.yaml"
    with Process(foliot(command, "--port", 0, *files), tmp_path) as process:
        assert process.port
        assert (
            f"{command}: workflow 'open' uses auth.mode 'none' — webhook verification is DISABLED "
            "for path '/open'. Use only on a trusted network.\n"
        ) in process.log


@pytest.mark.parametrize(
    ("path", "listen_only", "words"),
    [
        ("/hooks/shop/in", "0", "/hooks/APP/PATH belong to workflows registered through the API"),
        ("/hooks/shop/in", "1", "/hooks/APP/PATH belong to workflows registered through the API"),
        ("/apps/x", "0", "belongs to the API"),
        ("/health", "1", "belongs to the API"),
    ],
)
def test_addresses_that_a_file_cannot_have(tmp_path, path, listen_only, words):
    environ = {
        "FOLIOT_INSTANCE_DIR": str(tmp_path / "instance"),
        "FOLIOT_WORKFLOWS": str(write_file(tmp_path, path=path)),
        "FOLIOT_LISTEN_ONLY": listen_only,
    }
    with pytest.raises(StartupError, match=words):
        prepare(Settings.from_environ(environ), bind_hosts=[])
