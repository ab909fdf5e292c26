import re
from pathlib import Path

import pytest
from click.testing import CliRunner

from foliot import plugin
from foliot.cli import main
from foliot.errors import StartupError
from foliot.extensions.registry import HOOKS, load_plugins
from tests.extensions.sources import SOUND

DOCS = (Path(__file__).parents[2] / "docs/reference/plugins.md").read_text()


def test_the_command_lists_what_is_loaded_and_from_where(install):
    install(SOUND)
    rows = [
        " ".join(row.split()) for row in CliRunner().invoke(main, "plugins").output.splitlines()
    ]
    assert "auth mode token acme 1.2 acme" in rows
    assert any(re.fullmatch(r"egress policy public foliot-server \S+ \S+public", r) for r in rows)


def test_an_entry_point_name_that_is_in_use_shadows_nothing(install):
    install(SOUND, entry_point="github")
    origins = load_plugins().auth_mode_origins
    assert origins["token"].distribution == "acme"
    assert origins["github"].distribution == "foliot-server"


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("\nclass", "\nimport absent\nclass", "could not be loaded (ModuleNotFoundError"),
        ("\nclass", "\nraise SystemExit(0)\nclass", "could not be loaded (SystemExit"),
        ("return [Mode()]", "return [", "could not be loaded (SyntaxError"),
        ("modes()", "modes(app)", "could not be loaded (PluginValidationError"),
        ("[Mode()]", "1 / 0", "failed in foliot_auth_modes() (ZeroDivisionError"),
        ("def verify", "def verfy", "abstract"),
        ("auth_modes", "auth_mode", "not a hook; the nearest is foliot_auth_modes()"),
        ("@hookimpl", "", "without the @hookimpl decorator"),
        ("@hookimpl\ndef foliot_", "def ", "implements no hook"),
        ("[Mode()]", "Mode()", "must return a list"),
        ("return [Mode()]", "[Mode()]", "not NoneType"),
        ("[Mode()]", "[Mode]", "not the class Mode"),
        ("auth_modes", "egress_policies", "instances of EgressPolicy"),
        ('name = "token"', "", "must give Mode a name"),
        ('"token"', '"github"', "auth mode 'github', and so does plugin"),
        ('"token"', '"token"; Config = dict', "marshmallow Schema"),
        ('"token"', '"token"; methods = "GET"', "must make methods"),
        ('"token"', '"token"; media_types = ["Text/XML"]', "lower-case"),
    ],
)
def test_a_broken_plugin_is_named(install, old, new, words):
    install(SOUND.replace(old, new))
    with pytest.raises(StartupError) as caught:
        load_plugins()
    assert "'acme' (acme, from acme 1.2)" in str(caught.value)
    assert words in str(caught.value)


def test_the_command_reports_a_broken_plugin_without_a_traceback(install):
    install("import absent")
    result = CliRunner().invoke(main, "plugins")
    assert result.exit_code == 1
    assert result.output.startswith("Error: plugin 'acme'")


def test_the_whole_interface_is_documented():
    names = {*HOOKS, *plugin.__all__}
    for kind in (plugin.AuthMode, plugin.EgressPolicy, plugin.Delivery, plugin.Destination):
        names |= {name for name in [*vars(kind), *kind.__annotations__] if name[0] != "_"}
    assert [name for name in names if not re.search(rf"`@?{name}\b", DOCS)] == []


def test_the_plugin_in_the_docs_loads_and_passes_its_tests(install):
    source, tests = re.findall(r"```python\n(.*?)```", DOCS, re.DOTALL)[:2]
    install(source, module="foliot_acme")
    assert "acme" in load_plugins().auth_modes
    namespace = {}
    exec(tests, namespace)
    kit = namespace["TestAcme"]()
    for name in dir(kit):
        if name.startswith("test_"):
            getattr(kit, name)()


@pytest.mark.parametrize("entry_point", ["aaa", "zzz"])
def test_a_plugin_keeps_a_name_that_was_free_when_it_was_written(install, entry_point):
    install(SOUND.replace('"token"', '"paddle"'), entry_point=entry_point)
    assert load_plugins().auth_mode_origins["paddle"].distribution == "acme"
