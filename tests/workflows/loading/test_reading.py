import json

import pytest

from tests.workflows.samples import ORDERS, load, only_fault, refusal, with_steps

ONE_STEP = with_steps("a: ")


def operand(text):
    source = f"id: w\nsteps:\n  a:\n    when:\n      path: params.a\n      eq: {text}\n"
    return load(source).steps["a"].when[0].operand


@pytest.mark.parametrize(
    "source",
    [
        ORDERS.replace("\n", "\r\n").encode("utf-8-sig"),
        ORDERS.replace("\n", "\r"),
        ORDERS.encode("utf-16"),
        f"%YAML 1.2\n---\n{ORDERS}...\n",
        f"---\n{ORDERS}---\n",
        ORDERS.replace("\n", " \t\n"),
        ORDERS.replace(": ", ":\t"),
        ORDERS.replace("\n", "\t# note\n\t\n"),
        json.dumps(load(ORDERS).document, indent="\t").encode("utf-8-sig"),
        json.dumps(load(ORDERS).document, separators=(",", ":"), ensure_ascii=False),
    ],
    ids=range(10),
)
def test_a_file_as_people_save_it(source):
    assert load(source).document == load(ORDERS).document


def test_step_names_keep_their_spelling():
    workflow = load(with_steps("on: , no: {depends_on: [on]}, 007: , null: , 2026-01-01: "))
    assert list(workflow.steps) == ["on", "no", "007", "null", "2026-01-01"]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("2026-01-01", "2026-01-01"),
        ("2026-13-45", "2026-13-45"),
        ("NO", "NO"),
        ("1:30", "1:30"),
        ("2026_01", "2026_01"),
        ("010", 10),
        ("0x1F", 31),
        ("100_000", 100000),
        ("1e3", 1000.0),
        ("9007199254740993", 9007199254740993),
        ("True", True),
        ("~", None),
        ("'5'", "5"),
        (r'"\ud83d\ude00\0"', "😀\0"),
    ],
)
def test_scalars(text, value):
    assert repr(operand(text)) == repr(value)


def test_json_that_a_yaml_parser_would_misread():
    source = '{"id"\n:"w","steps":{"a":null},"description":"\\ud83d\\ude00\\/\x85\x7f"}'
    assert load(source).description == "😀/\x85\x7f"


def test_json_faults_have_lines():
    source = '{\n\t"id": "w",\n\t"steps": {\n\t\t"a": {"retyr": 1},\n\t\t"a": null\n\t}\n}'
    assert [fault.line for fault in refusal(source).faults] == [4, 5]


def test_anchors_aliases_and_merges():
    steps = load(
        """\
id: w
x-slow: &slow { timeout_seconds: 200, retry: { max_attempts: 2 } }
steps:
  a: *slow
  b: { timeout_seconds: 5, <<: *slow }
"""
    ).steps
    assert [(s.timeout_seconds, s.retry.max_attempts) for s in steps.values()] == [(200, 2), (5, 2)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("# nothing\n", "the file is empty (line 1)"),
        (f"```yaml\n{ONE_STEP}```\n", "Remove the ``` lines."),
        ("id:\xa0w\nsteps: {a: }", "Replace the no-break spaces"),
        ('// mine\n{\n  "id": "w"\n}', "JSON has no comments"),
        ("id: w\nsteps:\n  a:\n  \tretry: {}\n", "(line 4). Use spaces instead of tabs."),
        ("- a", "the file must hold a map"),
        (ORDERS.encode("cp1252"), "the file is not UTF-8 text (line 2)"),
        ("id: w\nsteps:\n\ta:\n", "(line 3). Use spaces instead of tabs."),
        ("id: w\nsteps: [a\nkey: b\n", "from line 2"),
        ("id: w\n\x01", "the character U+0001 (line 2)"),
        (f"{ONE_STEP}---\n{ONE_STEP}", "more than one YAML document (line 4)"),
        (f"%YAML 1.1\n---\n{ONE_STEP}", "must be YAML 1.2"),
        (f"%YAML 1.9\n---\n{ONE_STEP}", "YAML 1.2"),
        (ONE_STEP + "x-a: !!binary aGk=", "tags are not supported (line 3)"),
        (ONE_STEP + "x-a: &a [*a]", "no earlier anchor (line 3)"),
        (ONE_STEP + "x-a: .nan", "not finite (line 3)"),
        (ONE_STEP + "x-a: 1e999", "too large"),
        (ONE_STEP + "x-a: " + "9" * 5000, "too large"),
        (ONE_STEP + r'x-a: "\ud83d"', "half of a surrogate pair"),
        (ONE_STEP + r'x-a: "\UFFFFFFFF"', "not valid YAML"),
        (ONE_STEP + "x-a: {{ b }}", "a key must be text"),
        (ONE_STEP + "<<: 5", "<< takes a map"),
        (b"id: w\nx-a: \xed\xa0\x80", "(line 2)"),
    ],
    ids=lambda value: repr(value[-24:]),
)
def test_files_that_cannot_be_read(source, expected):
    assert expected in only_fault(source)


def test_a_syntax_error_does_not_quote_the_file():
    assert "hunter2" not in only_fault("id: w\nx-secret: hunter2: b\n")
