"""Settings that have been through an env file."""

import pytest

from foliot.common import environment
from foliot_sdk import Client, FoliotError, Unauthenticated, variables

MANGLINGS = ["{}\r", " \ufeff{} \r\n", '"{}"', "\ufeff' {} '\r"]
DAMAGE = ["{} # a note", "{}\nNEXT=1", '""{}""', "\u201c{}\u201d", "${{{}}}", r"{}\r", "\"{}'", ""]


@pytest.fixture
def settings(client, monkeypatch):
    values = {"FOLIOT_URL": client.url, "FOLIOT_APP": client.app, "FOLIOT_TOKEN": client._token}
    for name, value in values.items():
        monkeypatch.setenv(name, value)
    return values


def test_the_rules_are_the_servers(monkeypatch):
    assert variables._TRACES == environment._TRACES
    for form in MANGLINGS + DAMAGE:
        monkeypatch.setenv("FOLIOT_APP", form.format("shop"))
        value = variables.setting(None, "FOLIOT_APP")
        assert value == environment.variable("FOLIOT_APP")
        assert variables.with_cause("No.", value) == environment.with_cause("No.", value)


def test_what_surrounds_a_value_is_taken_off(settings, monkeypatch):
    monkeypatch.setenv("FOLIOT_TOKEN", f"\ufeff{settings['FOLIOT_TOKEN']}\r")
    for form in MANGLINGS:
        for name in ("FOLIOT_URL", "FOLIOT_APP"):
            monkeypatch.setenv(name, form.format(settings[name]))
        assert Client().get_app()["id"] == settings["FOLIOT_APP"]


def test_a_refused_token_in_quotes_is_explained(settings, monkeypatch):
    monkeypatch.setenv("FOLIOT_TOKEN", f'"{settings["FOLIOT_TOKEN"]}"')
    with pytest.raises(Unauthenticated, match="FOLIOT_TOKEN has quotes") as error:
        Client().get_app()
    assert settings["FOLIOT_TOKEN"] not in repr(error.value)


@pytest.mark.parametrize("name", ["FOLIOT_URL", "FOLIOT_APP", "FOLIOT_TOKEN"])
def test_a_comment_is_named_as_the_cause(settings, monkeypatch, name):
    monkeypatch.setenv(name, f"{settings[name]} # production")
    with pytest.raises(FoliotError, match=f"{name}.* # comment") as error:
        Client().get_app()
    assert settings[name] not in repr(error.value)
