import pytest

from foliot.errors import StartupError
from foliot.settings import Settings
from foliot.startup import prepare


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
