"""`foliot schema`."""

import json
import re

import jsonschema_rs
import pytest
from marshmallow import Schema, fields, validate

from foliot.extensions.registry import load_plugins
from foliot.plugin import AuthMode
from foliot.workflows.loading.faults import InvalidWorkflow
from foliot.workflows.loading.json_schema import workflow_schema
from foliot.workflows.loading.loader import load_workflow
from foliot.workflows.loading.reading import read_tree
from tests.cli.commands import Commands
from tests.support.process import REPO

MODES = load_plugins().auth_modes


@pytest.fixture(scope="module")
def validator():
    schema = json.loads(Commands()("schema").stdout)
    jsonschema_rs.meta.validate(schema)
    return jsonschema_rs.validator_for(schema)


def faults(validator, source):
    document = read_tree(source.encode())[0].value
    return [error.message for error in validator.iter_errors(document)]


def published():
    for folder in ("examples", "foliot/cli/starter"):
        for file in (REPO / folder).rglob("*.yaml"):
            if "node_modules" not in file.parts:
                yield file.read_text()
    for page in [REPO / "README.md", *(REPO / "docs").rglob("*.md")]:
        for block in re.findall(r"^```yaml\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE):
            block = re.sub(r"(?m)^\w+: …\n", "", block)
            keys = set(re.findall(r"^([\w-]+):", block, re.MULTILINE))
            # A part of a workflow is given the rest.
            if keys & {"steps", "trigger", "schedule", "concurrency"}:
                missing = {"id": "id: part\n", "steps": "steps: {work: }\n"}
                yield block + "".join(text for key, text in missing.items() if key not in keys)


def test_it_accepts_every_published_workflow(validator):
    sources = list(published())
    assert len(sources) > 10
    assert {source: found for source in sources if (found := faults(validator, source))} == {}


def test_it_accepts_the_loaders_short_forms(validator):
    source = """
    id: short
    x-note: [anything]
    description:
    trigger: {type: webhook, auth: {mode: none}, dedup: false, filter: {path: body.n, value: 1}}
    steps:
      a:
      b: {depends_on: a, when: {path: params.n, eq: null}, wait: {signal: go}}
    """
    load_workflow(source.encode(), MODES)
    assert faults(validator, source) == []


@pytest.mark.parametrize(
    "mistake",
    [
        "steps: {}",
        "steps: [a, b]",
        "steps: {a b: }",
        "steps: {a: {depends: [b]}}",
        "steps: {a: {dispatch: poll}}",
        "steps: {a: {timeout_seconds: '5'}}",
        "steps: {a: {timeout_seconds: 0}}",
        "steps: {a: {retry: {max_attempts: 1.5}}}",
        "steps: {a: {wait: {}}}",
        "steps: {a: {wait: {signal: go}, timeout_seconds: 5}}",
        "steps: {a: {wait: {signal: go}, sleep: {seconds: 1}}}",
        "steps: {a: {when: {path: params.n, gt: 1, lt: 5}}}",
        "steps: {a: }, triggers: {}",
        "steps: {a: }, schedule: {timezone: UTC}",
        "steps: {a: }, trigger: {type: webhook, path: orders, auth: {mode: none}}",
        "steps: {a: }, trigger: {type: webhook, auth: {mode: strype}}",
        "steps: {a: }, trigger: {type: webhook, auth: {mode: stripe}}",
        "steps: {a: }, trigger: {type: webhook, auth: {mode: github, secret_from: S, header: X}}",
    ],
)
def test_it_refuses_what_the_loader_does(validator, mistake):
    source = f"{{id: flow, {mistake}}}"
    with pytest.raises(InvalidWorkflow):
        load_workflow(source.encode(), MODES)
    assert faults(validator, source)


def test_it_knows_a_plugins_keys():
    class Carrier(AuthMode):
        name = "carrier"

        class Config(Schema):
            region = fields.String(required=True, validate=validate.OneOf(["eu", "us"]))
            strict = fields.Boolean(data_key="is-strict")

        def verify(self, delivery, config, secrets):
            """Never called."""

    validator = jsonschema_rs.validator_for(workflow_schema({"carrier": Carrier()}))
    source = "{id: a, steps: {a: }, trigger: {type: webhook, auth: {mode: carrier, %s}}}"
    assert faults(validator, source % "region: eu, is-strict: yes") == []
    assert faults(validator, source % "region: asia")
    assert faults(validator, source % "region: eu, strict: true")
