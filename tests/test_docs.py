"""Whatever is public is in the docs, and their links and examples work.

tests/api/test_openapi.py holds the table of routes to the server's own.
"""

import re

import click
import pytest
from click.testing import CliRunner

from foliot.api.runs.run_schemas import WAITING_REASONS, Filters
from foliot.cli import main
from foliot.cli.operate.serve import serve
from foliot.extensions.registry import HOOKS, load_plugins
from foliot.plugin import AuthMode, Delivery, Destination, EgressPolicy
from foliot.settings import Settings, variable_name
from foliot.workflows.loading.json_schema import workflow_schema
from tests.support.process import REPO

README = (REPO / "README.md").read_text()
PAGES = {page.name: page.read_text() for page in (REPO / "docs").rglob("*.md")}


def undocumented(names, page="running.md"):
    assert names
    return [name for name in names if not re.search(rf"`{name}(?![\w-])", PAGES[page])]


def never_quoted(words, page):
    """Those that are nowhere in the page's inline code, not even as in `retry.backoff`."""
    assert words
    quoted = " ".join(re.findall(r"`([^`]+)`", prose(PAGES[page])))
    return sorted(set(words) - set(re.findall(r"[\w-]+", quoted)))


def prose(text):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", text)


def keys_and_choices(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        yield from map(str, filter(None, schema.get("enum", ())))
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        yield from keys_and_choices(part)


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", prose(page.read_text()))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_setting():
    variables = [variable_name(name) for name in Settings.__dataclass_fields__]
    assert undocumented(variables) == []


def test_every_command():
    commands = main.list_commands(click.Context(main))
    assert undocumented([f"foliot {command}" for command in commands], "commands.md") == []


def test_every_subcommand():
    context = click.Context(main)
    groups = [main.get_command(context, name) for name in main.list_commands(context)]
    names = [name for group in groups for name in getattr(group, "commands", ())]
    assert undocumented(names, "commands.md") == []


def test_every_workflow_key_and_choice():
    schema = workflow_schema(load_plugins().auth_modes)
    trigger = schema["properties"].pop("trigger")
    assert never_quoted({*keys_and_choices(trigger)}, "triggers.md") == []
    assert never_quoted({"trigger", *keys_and_choices(schema)}, "workflows.md") == []


def test_every_run_filter_and_reason_to_wait():
    filters = [field.data_key for field in Filters().fields.values()]
    assert undocumented(filters, "finding-runs.md") == []
    assert undocumented(WAITING_REASONS, "runs.md") == []


def test_every_flag_of_serve():
    flags = [flag for option in serve.params for flag in option.opts if flag.startswith("-")]
    assert undocumented(flags) == []


def test_every_plugin_hook():
    assert undocumented(HOOKS, "plugins.md") == []


@pytest.mark.parametrize("kind", [AuthMode, Delivery, EgressPolicy, Destination])
def test_every_member_of_the_plugin_interface(kind):
    members = [name for name in {*vars(kind), *kind.__annotations__} if not name.startswith("_")]
    assert undocumented(members, "plugins.md") == []


def test_every_link_leads_somewhere():
    pages = [REPO / "README.md", *REPO.glob("docs/**/*.md"), *REPO.glob("examples/*/README.md")]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r"]\((?!https://)(\S+?)\)", prose(page.read_text()))
    ]
    assert links
    broken = []
    for page, link in links:
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{page.relative_to(REPO)}: {link}")
    assert broken == []


def test_the_manuals_index_lists_every_page():
    index = PAGES["README.md"]
    assert [name for name in PAGES if not re.search(rf"[(/]{name}\)", index)] == ["README.md"]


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
