"""Whatever is public is in the docs, and their examples work."""

import re

import click
from click.testing import CliRunner

from foliot.cli import main
from foliot.cli.serve import serve
from foliot.registry import HOOKS
from foliot.settings import Settings, variable_name
from tests.support.process import REPO

README = (REPO / "README.md").read_text()
PAGES = {page.name: page.read_text() for page in (REPO / "docs").glob("*.md")}


def undocumented(names, page="running.md"):
    assert names
    return [name for name in names if not re.search(rf"`{name}(?![\w-])", PAGES[page])]


def test_every_setting():
    variables = [variable_name(name) for name in Settings.__dataclass_fields__]
    assert undocumented(variables) == []


def test_every_command():
    commands = main.list_commands(click.Context(main))
    assert undocumented([f"foliot {command}" for command in commands], "commands.md") == []


def test_every_flag_of_serve():
    flags = [flag for option in serve.params for flag in option.opts if flag.startswith("-")]
    assert undocumented(flags) == []


def test_every_plugin_hook():
    assert undocumented(HOOKS, "plugins.md") == []


def test_the_readme_lists_every_page():
    assert [name for name in PAGES if f"(docs/{name})" not in README] == []


def test_the_readmes_workflow_is_valid(tmp_path):
    file = tmp_path / "orders.yaml"
    file.write_text(re.search(r"```yaml\n(.*?)```", README, re.DOTALL)[1])
    result = CliRunner().invoke(main, ["validate", str(file)])
    assert result.exit_code == 0, result.output


def test_the_example_settings_are_accepted():
    example = (REPO / "instance" / "settings.example.env").read_text()
    environ = dict(re.findall(r"^#(FOLIOT_\w+)=(.*)", example, re.MULTILINE))
    assert undocumented(environ) == []
    assert Settings.from_environ(environ).handler_url == environ["FOLIOT_HANDLER_URL"]
