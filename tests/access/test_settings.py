import pytest

from foliot.access.sign_in import ways
from foliot.errors import StartupError
from foliot.settings import Settings
from foliot.startup import prepare
from tests.maintenance.commands import run


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ISSUER", "clerk.example.com"),
        ("ISSUER", "http://clerk.example.com"),
        ("API_URL", "https://user:hunter2@api.example.com"),
        ("SECRET_KEY", "pk_test_hunter2"),
        ("SECRET_KEY", "sk_test_hunter2 x"),
        ("PUBLISHABLE_KEY", "sk_test_hunter2"),
        ("AUTHORIZED_PARTIES", "foliot.example.com"),
        ("AUTHORIZED_PARTIES", "https://foliot.example.com/console"),
        ("AUTHORIZED_PARTIES", ","),
        ("WEBHOOK_SECRET", "whsec_"),
        ("WEBHOOK_SECRET", "hunter2 is not a secret in base64!"),
    ],
)
def test_a_bad_clerk_setting_is_named_and_not_shown(name, value):
    with pytest.raises(StartupError, match=f"^FOLIOT_CLERK_{name} must") as refusal:
        Settings.from_environ({f"FOLIOT_CLERK_{name}": value})
    assert "hunter2" not in str(refusal.value)


def test_addresses_may_be_pasted_with_a_slash(clerk):
    pasted = {
        "FOLIOT_CLERK_ISSUER": f"{clerk.url}/\n",
        "FOLIOT_CLERK_AUTHORIZED_PARTIES": "https://A.example/, http://localhost:8080",
    }
    settings = Settings.from_environ(clerk.environ | pasted)
    assert settings.clerk_issuer == clerk.url
    assert settings.clerk_authorized_parties == ("https://a.example", "http://localhost:8080")


@pytest.mark.parametrize(("name", "prefix"), [("SECRET_KEY", "sk"), ("PUBLISHABLE_KEY", "pk")])
def test_a_live_key_rules_out_the_open_policy(tmp_path, clerk, name, prefix):
    def start(kind):
        environ = {"FOLIOT_INSTANCE_DIR": str(tmp_path), "FOLIOT_HANDLER_EGRESS": "open"}
        environ |= clerk.environ | {f"FOLIOT_CLERK_{name}": f"{prefix}_{kind}_x"}
        prepare(Settings.from_environ(environ), bind_hosts=["127.0.0.1"])

    start("test")
    with pytest.raises(StartupError, match="a live Clerk key"):
        start("live")


OIDC = {
    "FOLIOT_OIDC_ISSUER": "https://id.example/o/",
    "FOLIOT_OIDC_CLIENT_ID": "foliot",
    "FOLIOT_OIDC_CLIENT_SECRET": "hunter2",
}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("ISSUER", ""),
        ("ISSUER", "id.example"),
        ("ISSUER", "http://id.example"),
        ("ISSUER", "https://me:hunter2@id.example"),
        ("ISSUER", "https://id.example/#"),
        ("ISSUER", "https://id.example/.well-known/openid-configuration"),
        ("CLIENT_ID", ""),
        ("CLIENT_SECRET", ""),
        ("TRUSTED_DOMAINS", "*.example.com"),
        ("TRUSTED_DOMAINS", "me@example.com"),
    ],
)
def test_a_bad_or_missing_oidc_setting_is_named(name, value):
    with pytest.raises(StartupError, match=f"FOLIOT_OIDC_{name}") as refusal:
        ways.check(Settings.from_environ(OIDC | {f"FOLIOT_OIDC_{name}": value}))
    assert "hunter2" not in str(refusal.value)


def test_only_an_issuer_of_one_tenant_may_have_trusted_domains():
    def check(issuer):
        changes = {"FOLIOT_OIDC_ISSUER": issuer, "FOLIOT_OIDC_TRUSTED_DOMAINS": "example.com"}
        return ways.check(Settings.from_environ(OIDC | changes))

    entra = "https://login.microsoftonline.com/{}/v2.0".format
    assert check(entra("0b1e7c52-3d4f-4a6b-8c9d-0e1f2a3b4c5d")) == []
    personal_accounts = entra("9188040d-6c67-4c5b-b112-36a304b66dad")
    for shared in ("https://accounts.google.com", entra("common"), personal_accounts):
        with pytest.raises(StartupError, match="FOLIOT_OIDC_TRUSTED_DOMAINS"):
            check(shared)


def test_the_doctor_gives_the_redirect_uri_and_warns_of_plain_http(sqlite):
    where = {"FOLIOT_PUBLIC_URL": "http://foliot.example", "SCRIPT_NAME": "/in"}
    report = " ".join(run(sqlite | OIDC | where, "doctor").split())
    assert "redirect URI http://foliot.example/in/console/oidc/callback" in report
    assert "Serve it over https" in report and "hunter2" not in report
