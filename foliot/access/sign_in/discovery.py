"""Finding an issuer's endpoints in the document that it publishes."""

import math
import re
from typing import NamedTuple

from gevent.lock import Semaphore

from foliot.access.sign_in.provider import NoAnswer, Provider
from foliot.common.logs import quoted
from foliot.settings import is_loopback

FRESH_SECONDS = 300
RETRY_SECONDS = 2


class Endpoints(NamedTuple):
    authorization: str
    token: str
    keys: str
    userinfo: str | None
    wants_secret_in_form: bool
    names_itself_in_answers: bool


class Discovery:
    def __init__(self, provider: Provider, issuer: str) -> None:
        self._provider, self._issuer = provider, issuer
        self._known: Endpoints | None = None
        self._fault = ""
        self._ask_at = -math.inf
        self._asking = Semaphore()

    def endpoints(self) -> Endpoints:
        """Throttled, since anyone can begin to sign in. Known ones are kept through an outage."""
        with self._asking:
            if self._provider.clock() >= self._ask_at:
                try:
                    self._known = _discover(self._provider, self._issuer)
                except NoAnswer as error:
                    self._fault = str(error)
                pause = FRESH_SECONDS if self._known else RETRY_SECONDS
                self._ask_at = self._provider.clock() + pause
        if self._known is None:
            raise NoAnswer(self._fault)
        return self._known


def _discover(provider: Provider, issuer: str) -> Endpoints:
    found = provider.ask(issuer.rstrip("/") + "/.well-known/openid-configuration")
    if not isinstance(found, dict) or not isinstance(found.get("issuer"), str):
        raise NoAnswer(f"{issuer} has no OpenID configuration; check FOLIOT_OIDC_ISSUER")
    if found["issuer"] != issuer:
        raise NoAnswer(
            f"the provider calls itself {quoted(found['issuer'])}, and FOLIOT_OIDC_ISSUER is "
            f"{quoted(issuer)}. They must be the same, to the last slash"
        )

    def endpoint(name: str) -> str:
        url = found.get(name)
        if not isinstance(url, str) or not _is_safe(url, issuer):
            raise NoAnswer(f"the provider's {name} is not an https address")
        return url

    methods = found.get("token_endpoint_auth_methods_supported")
    return Endpoints(
        endpoint("authorization_endpoint"),
        endpoint("token_endpoint"),
        endpoint("jwks_uri"),
        endpoint("userinfo_endpoint") if found.get("userinfo_endpoint") else None,
        isinstance(methods, list) and "client_secret_basic" not in methods,
        found.get("authorization_response_iss_parameter_supported") is True,
    )


def _is_safe(url: str, issuer: str) -> bool:
    """Plain http only on loopback, and only for a provider that is there itself."""
    found = re.fullmatch(
        r"(https?)://([\w.-]+|\[[0-9a-f:]+\])(:[0-9]+)?([/?][!\"$-~]*)?", url, re.ASCII
    )
    if found is None:
        return False
    return found[1] == "https" or (issuer.startswith("http:") and is_loopback(found[2].strip("[]")))
