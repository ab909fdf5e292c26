import pytest
from marshmallow import Schema, ValidationError, fields, validate, validates_schema

from foliot.plugin import AuthMode
from tests.workflows.samples import load, only_fault, refusal, with_trigger

CONDITION = "{path: body.a, value: x}"
BOTH = "{path: body.a, header: x-a, value: x}"
EXACTLY_ONE = "trigger/filter/all/0: must have exactly one of 'header' or 'path'"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (with_trigger().replace("webhook", "cron"), "trigger/type must be equal to constant"),
        (
            "id: w\nsteps: {a: }\ntrigger: {type: webhook}",
            "trigger: missing required property 'auth'",
        ),
        (with_trigger("retries: 3"), "trigger: unknown property 'retries'"),
        (with_trigger(f"filter: {{all: [{BOTH}]}}"), EXACTLY_ONE),
        (with_trigger(f"filter: {BOTH}"), EXACTLY_ONE),
        (with_trigger("filter: {value: x}"), EXACTLY_ONE),
        (
            with_trigger(f"filter: {{all: [{', '.join([CONDITION] * 9)}]}}"),
            "trigger/filter/all must NOT have more than 8 items",
        ),
        (with_trigger("dedup: {}"), "trigger/dedup: missing required property 'id_from'"),
        (with_trigger("dedup: true"), "trigger/dedup must be object"),
        (
            with_trigger("dedup: {id_from: body.id, ttl_minutes: 10081}"),
            "trigger/dedup/ttl_minutes must be <= 10080",
        ),
        (with_trigger("params_map: {a: 5}"), "trigger/params_map/a must be string"),
        (with_trigger("params_map: {a: }"), "trigger/params_map/a must be string"),
        (
            with_trigger("params_map: {a: id}"),
            "trigger/params_map/a must start with 'body.' or 'headers.'",
        ),
        (
            with_trigger("filter: {path: body.a, value: [x, {}]}"),
            "trigger/filter/value/1 must be string or number or boolean",
        ),
        (
            with_trigger("filter: {path: body.a, value: 007}"),
            "trigger/filter/value: 007 would be compared as 7",
        ),
    ],
)
def test_refusals(source, expected):
    assert only_fault(source).startswith(f"{expected} (line ")


@pytest.mark.parametrize(
    ("auth", "expected"),
    [
        ("{}", ": missing required property 'mode'"),
        ("{mode: saml}", "/mode must be equal to one of the allowed values"),
        ("{mode: [none]}", "/mode must be equal to one of the allowed values"),
        ("{mode: github}", ": missing required property 'secret_from'"),
        ("{mode: github, secret_from: S, algorithm: sha1}", ": unknown property 'algorithm'"),
        ("{mode: none, _schema: 1}", ": unknown property '_schema'"),
        ("{mode: stripe, secret_from: S, max_age_seconds: 0}", "/max_age_seconds must be >= 1"),
        ("{mode: stripe, secret_from: S, max_age_seconds: 5m}", "/max_age_seconds must be integer"),
        (
            "{mode: hmac, secret_from: S, header: X-Sig, algorithm: md5}",
            "/algorithm must be equal to one of the allowed values",
        ),
    ],
)
def test_auth_refusals(auth, expected):
    assert only_fault(with_trigger(auth=auth)).startswith(f"trigger/auth{expected} (line 5)")


def test_the_largest_values_are_accepted():
    more = f"filter: {{all: [{', '.join([CONDITION] * 8)}]}}\n"
    trigger = load(with_trigger(more + "  dedup: {id_from: body.id, ttl_minutes: 10080}")).trigger
    assert (len(trigger.filter), trigger.dedup.ttl_minutes) == (8, 10080)


@pytest.mark.parametrize(
    "secret", ["p4ss-w0rd!", "${HOOK}", "whsec_" + "Ab" * 12, "deadbeef01" * 4, "two words"]
)
def test_a_pasted_secret_is_refused_and_not_repeated(secret):
    message = only_fault(with_trigger(auth=f"{{mode: github, secret_from: '{secret}'}}"))
    assert message.startswith("trigger/auth/secret_from must be the name of a variable")
    assert secret not in message


@pytest.mark.parametrize(
    "path", ["hook", "/", "/a/", "//a", "/a/../b", "/.", "/a b", "/a?b", "/%61", "/é", "/a\\n"]
)
def test_bad_addresses(path):
    assert only_fault(with_trigger(f'path: "{path}"')).startswith("trigger/path must be an address")


def test_a_good_address():
    assert load(with_trigger("path: /.well-known/v1.2/a_b~c")).trigger.path.endswith("a_b~c")


@pytest.mark.parametrize(
    "template",
    [
        "filter: {header: %s, value: x}",
        "filter: {all: [{path: headers.%s, value: x}]}",
        "dedup: {id_from: headers.%s}",
        "params_map: {a: headers.%s}",
    ],
)
@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Authorization", "cannot read the header 'authorization'"),
        ("Proxy-Authorization", "cannot read the header 'proxy-authorization'"),
        ("cookie", "cannot read the header 'cookie'"),
        ("x-TOKEN", "cannot read the header 'x-token'"),
        ("x_source", "must not name a header with '_'"),
    ],
)
def test_headers_that_never_arrive(template, header, expected):
    auth = "{mode: shared_secret, header: X-Token, secret_from: S}"
    assert expected in only_fault(with_trigger(template % header, auth))


class ThirdParty(AuthMode):
    name = "third"

    class Config(Schema):
        key_from = fields.String(validate=validate.NoneOf(["a b"], error="{input} will not do"))
        token_header = fields.String()
        skew = fields.Float(validate=validate.Range(0, 5, max_inclusive=False))
        region = fields.String(data_key="zone", validate=validate.OneOf(["north", "south"]))
        scopes = fields.List(fields.String(validate=validate.Length(min=2)))
        issuer = fields.Url()
        port = fields.Integer(validate=validate.Range(min=1, error="is no port"))
        broken = fields.Integer(validate=lambda value: 1 / value)

        @validates_schema
        def check(self, data, **_):
            if "port" in data and "issuer" in data:
                raise ValidationError("give a port or an issuer")

    def verify(self, delivery, config, secrets):
        raise NotImplementedError


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("skew: 5", "/skew must be < 5 (line 5)"),
        ("skew: '-1'", "/skew must be >= 0 (line 5)"),
        ("skew: []", "/skew must be number (line 5)"),
        ("zone: nort", "/zone must be equal to one of the allowed values (line 5). Did you mean"),
        ("zon: north", ": unknown property 'zon' (line 5). Did you mean 'zone'?"),
        ("scopes: [ab, c]", "/scopes/1 must NOT have fewer than 2 characters"),
        ("issuer: x", "/issuer Not a valid URL."),
        ("port: 0", "/port is no port (line 5)"),
        ("port: 1, issuer: 'https://example.com'", ": give a port or an issuer (line 5)"),
        ("token_header: X_Token", "/token_header must not name a header with '_'"),
        ("key_from: a b", "/key_from must be the name of a variable"),
        ("broken: 0", ": the plugin for mode 'third' failed with ZeroDivisionError"),
    ],
)
def test_a_third_party_mode_gets_the_same_wording(options, expected):
    source = with_trigger(auth=f"{{mode: third, {options}}}")
    assert only_fault(source, {"third": ThirdParty()}).startswith(f"trigger/auth{expected}")


def test_a_misspelt_mode():
    assert str(refusal(with_trigger(auth="{mode: GitHub}"))).endswith("Did you mean 'github'?")
