"""The one place where the core calls an auth mode."""

import json
import re
from collections.abc import Mapping, Sequence

from foliot.common import jsontext
from foliot.common.environment import name_warnings, with_cause
from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.errors import StartupError
from foliot.extensions.plugin_calls import report_failure, run_check
from foliot.plugin import AuthMode, Delivery, Refused, Reply
from foliot.workflows.model.trigger import CREDENTIAL_HEADERS

# A shorter secret turns up inside ordinary words, so it only counts where it stands alone.
_DISTINCTIVE_LENGTH = 8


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
            return f"does not suit {_label(mode)}: {_redacted(str(refusal), [value])}"
    return None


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
        values = {value for secrets in secret_sets for value in secrets.values() if value}
        self._secret_texts = values | {value.encode().decode("latin-1") for value in values}
        self._parses_json = getattr(mode.parse, "__func__", None) is AuthMode.parse
        try:
            self._config: dict[str, Json] = mode.Config().load(options)
            proof = mode.proof_headers(self._config)
            names = [proof] if isinstance(proof, str) else [*proof]
            if isinstance(header := self._config.get("header"), str):
                names.append(header)
            self._dropped = CREDENTIAL_HEADERS | {name.lower() for name in names}
        except Exception as error:
            failure = report_failure(self._label, error)
            raise StartupError(f"{failure} while reading the trigger's auth block") from None

    def verify(self, delivery: Delivery) -> Reply | None:
        """Raise `Refused` unless the delivery is genuine. A reply means that it is a handshake."""
        reasons = []
        for secrets in self._secret_sets:
            try:
                run_check(self._label, self.mode.verify, delivery, self._config, secrets)
                return self._handshake(delivery, secrets)
            except Refused as refusal:
                reasons.append(str(refusal) or f"{self._label} gave no reason")
        if not reasons:
            raise Refused("the trigger's secret is not set")
        raise Refused(_redacted(reasons[0], self._secret_texts))

    def _handshake(self, delivery: Delivery, secrets: dict[str, str]) -> Reply | None:
        try:
            reply = self.mode.handshake(delivery, self._config, secrets)
        except Refused:
            raise
        except Exception as error:
            raise Refused(report_failure(self._label, error)) from None
        if reply is None or (isinstance(reply, Reply) and isinstance(reply.body, bytes)):
            return reply
        raise Refused(f"{self._label} answered a handshake with no Reply of bytes")

    def parse(self, delivery: Delivery) -> Json:
        """The body as `jsontext.parse_event` would give it. Raises `ValueError`."""
        if self._parses_json:
            return jsontext.parse_event(delivery.body)
        try:
            value = self.mode.parse(delivery)
        except ValueError as error:
            raise ValueError(_redacted(str(error), self._secret_texts)) from None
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
        everything = "\n".join(safe.values())
        for secret in self._secret_texts:
            if secret in everything:
                pattern = _pattern(secret)
                safe = {name: value for name, value in safe.items() if not pattern.search(value)}
        return safe

    def sign(self, delivery: Delivery) -> dict[str, str]:
        """The headers that make the delivery pass, or `Refused` with the reason for none."""
        try:
            return dict(self.mode.sign(delivery, self._config, self._secret_sets[0]))
        except NotImplementedError:
            raise Refused(f"{self._label} has no sign() method") from None
        except Refused as refusal:
            raise Refused(_redacted(str(refusal), self._secret_texts)) from None
        except Exception as error:
            raise Refused(report_failure(self._label, error)) from None


def _label(mode: AuthMode) -> str:
    return f"auth mode '{mode.name}'"


def _pattern(secret: str) -> re.Pattern[str]:
    if len(secret) >= _DISTINCTIVE_LENGTH:
        return re.compile(re.escape(secret))
    return re.compile(f"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])")


def _redacted(text: str, secrets: Sequence[str] | set[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        if secret in text:
            text = _pattern(secret).sub("[secret]", text)
    return text
