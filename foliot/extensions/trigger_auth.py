"""The one place where the core calls an auth mode."""

import json
import logging
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from foliot.common import jsontext
from foliot.common.environment import name_warnings, with_cause
from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.errors import StartupError
from foliot.extensions.plugin_calls import report_failure, run_check
from foliot.extensions.replies import reply_problem
from foliot.extensions.secret_texts import SecretTexts
from foliot.plugin import AuthMode, Claims, Delivery, KeyPair, Refused, Reply, TryLater
from foliot.workflows.model.trigger import CREDENTIAL_HEADERS, Trigger

T = TypeVar("T")

PRIVATE_KEY = "private_key"
"""Among the secrets that `sign` gets."""

log = logging.getLogger(__name__)


def secret_names(options: Mapping[str, Json]) -> dict[str, str]:
    """`{"secret_from": "STRIPE_SECRET"}` gives `{"secret": "STRIPE_SECRET"}`."""
    return {
        key.removesuffix("_from"): name
        for key, name in options.items()
        if key.endswith("_from") and isinstance(name, str)
    }


def secrets_from_environ(
    workflow_id: str, mode: AuthMode, options: Mapping[str, Json], environ: Mapping[str, str]
) -> dict[str, str]:
    secrets = {}
    for key, variable in secret_names(options).items():
        problem = secret_problem(mode, environ[variable]) if variable in environ else "is not set"
        if problem:
            problem = with_cause(problem, environ.get(variable, ""))
            problem = ". ".join([problem, *name_warnings([variable])])
            raise StartupError(
                f"workflow {quoted(workflow_id)} references secret env var {quoted(variable)} "
                f"which {problem}"
            )
        secrets[key] = environ[variable]
    return secrets


def secret_problem(mode: AuthMode | None, value: str) -> str | None:
    """Why a value cannot be a secret, as the rest of a sentence about it: "is empty"."""
    if not value.strip():
        return "is empty"
    if value.endswith(("\n", "\r")):
        return "ends in a newline; remove it"
    if value != value.strip():
        return "starts or ends with whitespace; remove it"
    if value.startswith("\ufeff"):
        return "starts with a byte order mark; remove it"
    try:
        value.encode()
    except UnicodeEncodeError:
        return "is not UTF-8 text"
    if mode is not None:
        try:
            run_check(_label(mode), mode.check_secret, value)
        except Refused as refusal:
            return f"does not suit {_label(mode)}: {SecretTexts([value]).redact(str(refusal))}"
    return None


def key_owner(trigger: Trigger) -> str:
    """Alike for triggers that look for their sender's public key in the same place."""
    places = secret_names(trigger.auth_options).values() or [
        value for key, value in trigger.auth_options.items() if key.endswith("url")
    ]
    return " ".join([trigger.auth_mode, *map(str, places)])


def key_pair_for(mode: AuthMode, options: Mapping[str, Json]) -> KeyPair | None:
    """Made up, with its secrets under the names that the trigger gives them."""
    pair, names = mode.make_key_pair(mode.Config().load(options)), secret_names(options)
    return pair and replace(pair, secrets={names[key]: text for key, text in pair.secrets.items()})


class Verifier:
    """A mode bound to one trigger's options and secrets. Make it once, use it for each delivery.

    `secret_sets` has the current secrets first, then those that are still in rollover.
    """

    def __init__(
        self, mode: AuthMode, options: Mapping[str, Json], secret_sets: Sequence[dict[str, str]]
    ) -> None:
        self.mode = mode
        self._label = _label(mode)
        self._secret_sets = list(secret_sets) or ([] if secret_names(options) else [{}])
        self.secrets = SecretTexts(value for each in secret_sets for value in each.values())
        self._parses_json = getattr(mode.parse, "__func__", None) is AuthMode.parse
        try:
            self._config: dict[str, Json] = mode.Config().load(options)
            proof = mode.proof_headers(self._config)
            names = [proof] if isinstance(proof, str) else [*proof]
            if isinstance(header := self._config.get("header"), str):
                names.append(header)
            self._proof_headers = {name.lower() for name in names}
            self._dropped = CREDENTIAL_HEADERS | self._proof_headers
        except Exception as error:
            failure = report_failure(self._label, error)
            raise StartupError(f"{failure} while reading the trigger's auth block") from None

    def unsigned_handshake(self, delivery: Delivery) -> Reply | None:
        """The mode does not get the secrets that sign, so it cannot be made to sign anything."""

        def attempt(secrets: dict[str, str]) -> Reply | None:
            shown = {key: secrets[key] for key in self.mode.handshake_secrets if key in secrets}
            return self._handshake(self.mode.unsigned_handshake, delivery, shown)

        return self._with_any_secrets(attempt)

    def verify(self, delivery: Delivery) -> Reply | Claims | None:
        """Raise `Refused` unless the delivery is genuine. A reply means that it is a handshake."""

        def attempt(secrets: dict[str, str]) -> Reply | Claims | None:
            claims = self._claims(delivery, secrets)
            return self._handshake(self.mode.handshake, delivery, secrets) or claims

        return self._with_any_secrets(attempt)

    def reply_to(self, delivery: Delivery, outcome: str) -> Reply | None:
        """The delivery is on disk by now, so a fault in the mode only costs its own reply."""
        try:
            reply = self.mode.reply_to(delivery, self._config, outcome)
        except Exception as error:
            report_failure(self._label, error)
            return None
        if reply is not None and (problem := reply_problem(reply, success_only=True)):
            log.error("%s answered a delivery with %s", self._label, problem)
            return None
        return reply

    def _with_any_secrets(self, attempt: Callable[[dict[str, str]], T]) -> T:
        reasons, kind = [], Refused
        for secrets in self._secret_sets:
            try:
                return attempt(secrets)
            except Refused as refusal:
                reasons.append(str(refusal) or f"{self._label} gave no reason")
                if isinstance(refusal, TryLater):
                    reasons, kind = reasons[-1:], TryLater
        raise kind(
            self.secrets.redact(reasons[0]) if reasons else "the trigger's secret is not set"
        )

    def _claims(self, delivery: Delivery, secrets: dict[str, str]) -> Claims | None:
        claims = None

        def check() -> object:
            nonlocal claims
            result = self.mode.verify(delivery, self._config, secrets)
            if not isinstance(result, Claims):
                return result
            claims = Claims(jsontext.load(jsontext.dump_checked(json.loads(json.dumps(result)))))
            return None

        run_check(self._label, check)
        return claims

    def _handshake(
        self, answer: Callable[..., Reply | None], delivery: Delivery, secrets: dict[str, str]
    ) -> Reply | None:
        try:
            reply = answer(delivery, self._config, secrets)
        except Refused:
            raise
        except Exception as error:
            raise Refused(report_failure(self._label, error)) from None
        if reply is not None and (problem := reply_problem(reply, success_only=False)):
            raise Refused(f"{self._label} answered a handshake with {problem}")
        return reply

    def parse(self, delivery: Delivery) -> Json:
        """The body as `jsontext.parse_event` would give it. Raises `ValueError`."""
        if self._parses_json or delivery.media_type not in self.mode.media_types:
            return jsontext.parse_event(delivery.body)
        try:
            value = self.mode.parse(delivery)
        except ValueError as error:
            raise ValueError(self.secrets.redact(str(error))) from None
        except Exception as error:
            raise ValueError(report_failure(self._label, error)) from None
        try:
            return json.loads(json.dumps(value))
        except (TypeError, ValueError, RecursionError):
            raise ValueError(f"{self._label} read the body as values that are not JSON") from None

    def safe_headers(self, delivery: Delivery) -> dict[str, str]:
        """The headers that may be stored, logged and mapped, named in lower case."""
        safe = {
            name: value for name, value in delivery.headers.items() if name not in self._dropped
        }
        return self.secrets.without_holders(safe)

    def has_proof(self, delivery: Delivery) -> bool:
        """Whether it has a header in which this mode looks for one."""
        return not self._proof_headers.isdisjoint(delivery.headers)

    def sign(self, delivery: Delivery, private_key: str | None = None) -> dict[str, str]:
        """The headers that make the delivery pass, or `Refused` with the reason for none."""
        secrets = self._secret_sets[0] | ({PRIVATE_KEY: private_key} if private_key else {})
        try:
            return dict(self.mode.sign(delivery, self._config, secrets))
        except NotImplementedError:
            raise Refused(f"{self._label} has no sign() method") from None
        except Refused as refusal:
            raise Refused(SecretTexts(secrets.values()).redact(str(refusal))) from None
        except Exception as error:
            raise Refused(report_failure(self._label, error)) from None


def _label(mode: AuthMode) -> str:
    return f"auth mode '{mode.name}'"
