"""The secret itself, in a header. Nothing is signed."""

import re
from typing import Any

from marshmallow import Schema

from foliot.plugin import AuthMode, Delivery, Refused, hookimpl

from ._proof import header_field, required_header, same_text, secret_field


class SharedSecret(AuthMode):
    name = "shared_secret"

    class Config(Schema):
        header = header_field(required=True)
        secret_from = secret_field()

    def verify(self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]) -> None:
        offered = required_header(delivery, config["header"])
        if not same_text(offered, _as_header(secrets["secret"])):
            raise Refused(f"the {config['header']} header does not match")

    def sign(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> dict[str, str]:
        return {config["header"]: _as_header(secrets["secret"])}

    def proof_headers(self, config: dict[str, Any]) -> tuple[str, ...]:
        return (config["header"],)

    def check_secret(self, secret: str) -> None:
        if re.search(r"[\x00-\x1f\x7f]", secret):
            raise Refused("it holds a line break or control character, which no header can carry")


def _as_header(secret: str) -> str:
    return secret.encode().decode("latin-1")


@hookimpl
def foliot_auth_modes() -> list[AuthMode]:
    return [SharedSecret()]
