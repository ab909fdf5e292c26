"""Labels, follow-ups and the senders' keys in a file."""

import pytest

from tests.workflows.samples import load, only_fault

PAID = "filter: {path: body.type, value: paid}, match: {order: body.order}"


def file(keys, labels="{order: params.order}"):
    return f"""
id: flow
labels: {labels}
steps: {{a: {{wait: {{signal: paid}}}}}}
trigger:
  type: webhook
  auth: {{mode: github, secret_from: S}}
  params_map: {{order: body.order}}
  {keys}
"""


@pytest.mark.parametrize(
    ("follow_up", "words"),
    [
        (PAID, "must have exactly one of 'signal' or 'cancel'"),
        (f"{PAID}, signal: paid, cancel: true", "must have exactly one of"),
        (f"{PAID}, cancel: false", "cancel must be true, or left out"),
        (f"{PAID}, cancel: true, payload: body", "payload applies only with 'signal'"),
        (f"{PAID}, signal: payed", "no step waits for 'payed' (line 9). Did you mean 'paid'?"),
        (f"{PAID}, signal: paid, keep_minutes: 0", "keep_minutes must be >= 1"),
        (f"{PAID}, signal: paid, payload: headers.cookie", "cannot read the header 'cookie'"),
        (f"{PAID}, signal: paid, payload: claims.sub", "Mode 'github' gives no claims"),
        (f"{PAID.replace('{order', '{ordr')}, cancel: true", "Did you mean 'order'?"),
        (f"{PAID.replace('paid', '007')}, cancel: true", "007 would be compared as 7"),
        ("match: {order: body.order}, cancel: true", "missing required property 'filter'"),
        ("filter: {path: body.a, value: b}, match: {}, cancel: true", "fewer than 1 properties"),
    ],
)
def test_a_faulty_follow_up(follow_up, words):
    assert words in only_fault(file(f"follow_ups: [{{{follow_up}}}]"))


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("reply: {status: 302}", "status must be <= 299"),
        ("reply: {status: 204, body: ok}", "body must be empty under status 204"),
        ('reply: {content_type: "a/b\\r\\nSet-Cookie: c"}', "must be a media type"),
        ("refusal_status: 200", "They are 401, 403"),
        ("media_types: [json]", "must be a media type"),
        ("shared: 1", "must be boolean"),
    ],
)
def test_a_faulty_key(keys, words):
    assert words in only_fault(file(keys))


def test_labels_are_few_and_read_only_parameters():
    assert "must start with 'params.'" in only_fault(file("", "{order: state.order}"))
    nine = ", ".join(f"l{number}: params.order" for number in range(9))
    assert "more than 8" in only_fault(file("", f"{{{nine}}}"))


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (
            file(f"follow_ups: [{{{PAID}, signal: paid}}, {{{PAID}, cancel: true}}]"),
            "an earlier follow-up",
        ),
        (
            file(
                f"follow_ups: {{{PAID}, cancel: true}}\n  filter: {{path: body.type, value: paid}}"
            ),
            "none starts a run",
        ),
        (file("", "{order: params.ordre}"), "params_map gives no 'ordre'"),
    ],
    ids=["shadowed", "takes the starts", "unmapped label"],
)
def test_a_warning(source, words):
    [warning] = load(source).warnings
    assert words in warning
