"""Signing in through any OpenID Connect provider, by authorization code with PKCE."""

import base64
import hashlib
import logging
import re
import secrets
import ssl
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote, quote_plus, urlencode, urlsplit

import jwt

from foliot.access import actors
from foliot.access.callers import hash_credential
from foliot.access.sign_in import accounts
from foliot.access.sign_in.accounts import Account
from foliot.access.sign_in.attempts import (
    ATTEMPT_LASTS,
    SESSION_LASTS,
    Attempt,
    Cause,
    SignInFailed,
)
from foliot.access.sign_in.discovery import Discovery
from foliot.access.sign_in.provider import NoAnswer, Provider
from foliot.access.sign_in.signing_keys import SigningKeys
from foliot.access.sign_in.ways import PageNeeds, Session, Way
from foliot.common.jsontext import Json
from foliot.common.logs import quoted
from foliot.errors import StartupError, Unavailable
from foliot.settings import Settings, is_loopback
from foliot.store.db.database import Store
from foliot.store.db.transaction import Transaction
from foliot.store.tenants import memberships, people, sessions
from foliot.store.tenants.people import Identity
from foliot.web.addresses import SIGN_IN_CALLBACK

log = logging.getLogger(__name__)

PATIENCE_SECONDS = 10
LEEWAY_SECONDS = 60

# Public keys only. Under HS256 the client's secret would be enough to forge a person.
_ALGORITHMS = (
    *(f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)),
    "EdDSA",
)
_GOOGLE = "https://accounts.google.com"
# Anyone can have an account at these, under an address of their choice.
_SHARED_ISSUERS = re.compile(
    r"https://(accounts\.google\.com|appleid\.apple\.com|gitlab\.com|login\.live\.com"
    r"|(login\.microsoftonline\.\w+|sts\.windows\.net)"
    r"/(common|organizations|consumers|9188040d-6c67-4c5b-b112-36a304b66dad))(/.*)?",
    re.IGNORECASE,
)


class Oidc(Way):
    """The server talks to the provider, and the browser gets only a cookie."""

    def __init__(self, store: Store, settings: Settings) -> None:
        self.issuer = settings.oidc_issuer or ""
        self.provider = Provider(PATIENCE_SECONDS, ssl.get_default_verify_paths().cafile)
        self._store, self._trusted_domains = store, settings.oidc_trusted_domains
        self._client_id = settings.oidc_client_id or ""
        self._client_secret = settings.oidc_client_secret or ""
        self._endpoints = Discovery(self.provider, self.issuer).endpoints
        self._keys = SigningKeys(
            self.provider,
            lambda: self.provider.ask(self._endpoints().keys),
            _ALGORITHMS,
            "FOLIOT_OIDC_ISSUER",
        )

    @staticmethod
    def is_on(settings: Settings) -> bool:
        return settings.oidc_issuer is not None

    @staticmethod
    def check(settings: Settings) -> Iterator[str]:
        needed = {
            "FOLIOT_OIDC_ISSUER": settings.oidc_issuer,
            "FOLIOT_OIDC_CLIENT_ID": settings.oidc_client_id,
            "FOLIOT_OIDC_CLIENT_SECRET": settings.oidc_client_secret,
        }
        if missing := [name for name, value in needed.items() if value is None]:
            raise StartupError(f"Signing in by OIDC also needs {' and '.join(missing)}.")
        if settings.oidc_trusted_domains and _SHARED_ISSUERS.fullmatch(settings.oidc_issuer or ""):
            raise StartupError(
                "FOLIOT_OIDC_TRUSTED_DOMAINS is only for an issuer whose accounts are all your "
                f"own, and anyone can have one at {settings.oidc_issuer}. Unset it."
            )
        console = urlsplit(settings.console_origin() or "")
        if console.scheme == "http" and not is_loopback(console.hostname or ""):
            yield (
                f"The console is at {console.geturl()}, so anyone on the network between can take "
                "a person's session cookie. Serve it over https."
            )

    @staticmethod
    def facts(settings: Settings, prefix: str) -> Iterator[str]:
        origin = settings.console_origin() or "<the address that you open Foliot at>"
        callback = origin + prefix + SIGN_IN_CALLBACK
        yield f"{settings.oidc_issuer} must allow the redirect URI {callback}"

    @staticmethod
    def page_needs(settings: Settings) -> PageNeeds:
        host = urlsplit(settings.oidc_issuer or "").hostname or ""
        return PageNeeds({"oidc-host": host, "oidc-origin": settings.console_origin() or ""})

    # A session

    def recognize_cookie(self, cookie: str) -> tuple[Session, str] | None:
        hashed = hash_credential(cookie)
        if not (found := self._store.read(lambda tx: sessions.holder(tx, hashed, self.issuer))):
            return None
        person_id, subject = found
        return Session(Identity(self.issuer, subject), hashed), person_id

    def look_for_invitations(self, session: Session) -> None:
        if self._store.read(lambda tx: accounts.seems_invited(tx, session.who)):
            self._store.write(lambda tx: accounts.join_invited(tx, session.who))

    def sign_out(self, cookie: str) -> None:
        if self.recognize_cookie(cookie):  # A made-up one must not cost a write.
            self._store.write(lambda tx: sessions.end(tx, hash_credential(cookie)))

    # The trip to the provider and back

    def authorization_url(self, attempt: Attempt) -> str:
        challenge = hashlib.sha256(attempt.verifier.encode()).digest()
        query = {
            "response_type": "code",
            "client_id": self._client_id,
            "redirect_uri": attempt.callback_url,
            "scope": "openid email profile",
            "state": attempt.state,
            "nonce": attempt.nonce,
            "code_challenge": base64.urlsafe_b64encode(challenge).decode().rstrip("="),
            "code_challenge_method": "S256",
        }
        try:
            endpoint = self._endpoints().authorization
        except NoAnswer as error:
            raise SignInFailed("unreachable", str(error)) from None
        return f"{endpoint}{'&' if '?' in endpoint else '?'}{urlencode(query, quote_via=quote)}"

    def finish(self, attempt: Attempt, answer: Mapping[str, str]) -> str:
        """The new session's cookie. `answer` is the query that the browser came back with."""
        self._store.read(lambda tx: _require_unused(tx, attempt))
        try:
            tokens = self._redeem(self._code_in(answer), attempt)
            claims = self._verify(tokens["id_token"], attempt)
            profile = self._profile(claims, tokens.get("access_token"))
        except NoAnswer as error:
            is_refusal = error.status in (400, 401, 403)
            raise SignInFailed("refused" if is_refusal else "unreachable", str(error)) from None
        who, cookie = Identity(self.issuer, claims["sub"]), secrets.token_urlsafe(32)
        address, doubt = self._verified_address(profile)

        def begin_session(tx: Transaction) -> None:
            people.lock(tx)
            _require_unused(tx, attempt)
            known_id = people.id_of(tx, who)
            if not address and not (known_id and memberships.workspaces_of(tx, known_id)):
                raise SignInFailed(
                    "unverified", f"{actors.of_person(who)} is no member, and {doubt}"
                )
            person_id = accounts.admit(tx, who)
            addresses = (address,) if address else ()
            accounts.accept_invitations(tx, Account(who, _name(profile), addresses, tx.now))
            sessions.delete_expired(tx)
            sessions.add(tx, hash_credential(cookie), person_id, _id_of(attempt), SESSION_LASTS)

        self._store.write(begin_session)
        log.info("%s signed in", actors.of_person(who))
        return cookie

    def _code_in(self, answer: Mapping[str, str]) -> str:
        # The answer of another provider, to which the browser was diverted, names that one.
        if answer.get("iss") != self.issuer and (
            "iss" in answer or self._endpoints().names_itself_in_answers
        ):
            raise SignInFailed("refused", "the answer does not name FOLIOT_OIDC_ISSUER as its iss")
        if "error" in answer or not answer.get("code"):
            error = answer.get("error", "")
            said = error if re.fullmatch("[a-z_]{1,40}", error) else "with no code"
            cause: Cause = "denied" if error == "access_denied" else "refused"
            raise SignInFailed(cause, f"the provider answered {said}")
        return answer["code"]

    def _redeem(self, code: str, attempt: Attempt) -> dict[str, Json]:
        endpoints, headers = self._endpoints(), {}
        form = {
            "grant_type": "authorization_code",
            "code": code,
            "redirect_uri": attempt.callback_url,
            "code_verifier": attempt.verifier,
        }
        if endpoints.wants_secret_in_form:
            form |= {"client_id": self._client_id, "client_secret": self._client_secret}
        else:
            pair = f"{quote_plus(self._client_id)}:{quote_plus(self._client_secret)}"
            headers["Authorization"] = f"Basic {base64.b64encode(pair.encode()).decode()}"
        try:
            tokens = self.provider.ask(endpoints.token, headers=headers, form=form)
        except NoAnswer as error:
            if error.status == 401 or "_client" in str(error):
                hint = "check FOLIOT_OIDC_CLIENT_ID and FOLIOT_OIDC_CLIENT_SECRET"
                raise SignInFailed("refused", f"{error}; {hint}") from None
            raise
        if not isinstance(tokens, dict) or not isinstance(tokens.get("id_token"), str):
            raise SignInFailed("refused", "the provider gave no ID token; allow the scope openid")
        return tokens

    def _verify(self, id_token: str, attempt: Attempt) -> dict[str, Any]:
        # Google alone may leave the scheme out.
        issuers = [self.issuer, *(["accounts.google.com"] if self.issuer == _GOOGLE else [])]
        try:
            claims = self._keys.claims(
                id_token,
                issuer=issuers,
                audience=self._client_id,
                leeway=LEEWAY_SECONDS,
                options={"require": ["iss", "sub", "aud", "exp", "iat"]},
            )
        except jwt.PyJWTError as error:
            raise SignInFailed("refused", f"the ID token is not valid: {error}") from None
        except Unavailable as error:
            raise SignInFailed("unreachable", error.message) from None
        if claims is None:
            fault = "is signed by none of the provider's public keys; give the client a signing key"
        elif claims["aud"] not in (self._client_id, [self._client_id]):
            fault = "has an audience beside this client"
        elif claims.get("azp", self._client_id) != self._client_id:
            fault = "was issued to another client"
        elif claims.get("nonce") != attempt.nonce:
            fault = "has the nonce of another sign-in, or none"
        elif not re.fullmatch(r"[ -~]{1,255}", claims["sub"]):
            fault = "has a subject that is not 1 to 255 ASCII characters"
        else:
            return claims
        raise SignInFailed("refused", f"the ID token {fault}")

    def _profile(self, claims: dict[str, Any], access_token: Json) -> dict[str, Any]:
        """Some providers keep the address, or whether it is verified, for UserInfo."""
        userinfo = self._endpoints().userinfo
        if not userinfo or (claims.get("email") and claims.get("email_verified") is not None):
            return claims
        # An HTTP client would quote a malformed header in its error.
        if not isinstance(access_token, str) or not re.fullmatch(r"[!-~]+", access_token):
            raise SignInFailed("refused", "the provider gave no access token to ask UserInfo with")
        info = self.provider.ask(userinfo, headers={"Authorization": f"Bearer {access_token}"})
        if not isinstance(info, dict) or info.get("sub") != claims["sub"]:
            raise SignInFailed("refused", "UserInfo is about another subject than the ID token")
        # A "verified" holds only for the address that came with it. A "not verified" always holds.
        source = info if info.get("email") else claims
        says_no = any(_says_verified(each) is False for each in (claims, info))
        verified = False if says_no else source.get("email_verified")
        return claims | info | {"email": source.get("email"), "email_verified": verified}

    def _verified_address(self, profile: dict[str, Any]) -> tuple[str | None, str]:
        """Or why there is none."""
        email, verified = profile.get("email"), _says_verified(profile)
        if not isinstance(email, str) or not _is_address(email := email.strip()):
            return None, "the provider gave no email address; allow the scope email"
        domain = email.partition("@")[2]
        is_trusted = domain.isascii() and domain.lower() in self._trusted_domains
        if verified or (verified is None and is_trusted):
            return email, ""
        if verified is False:
            return None, f"the provider says that {quoted(email)} is not verified"
        return None, (
            f"the provider does not say whether {quoted(email)} is verified. If only your "
            "administrators can set addresses there, name the domain in FOLIOT_OIDC_TRUSTED_DOMAINS"
        )


def _id_of(attempt: Attempt) -> str:
    return hash_credential(attempt.state)


def _require_unused(tx: Transaction, attempt: Attempt) -> None:
    if tx.now >= attempt.began_at + ATTEMPT_LASTS:
        raise SignInFailed("stale", "it began too long ago")
    if sessions.came_of(tx, _id_of(attempt)):
        raise SignInFailed("stale", "the provider's answer was used before")


def _says_verified(claims: Mapping[str, Any]) -> bool | None:
    """None if it says nothing either way. Some providers send the boolean as text."""
    said = claims.get("email_verified")
    return None if said is None else said is True or said == "true"


def _is_address(text: str) -> bool:
    return len(text) <= 254 and text.isprintable() and bool(re.fullmatch(r"[^@]+@[^@]+", text))


def _name(profile: Mapping[str, Any]) -> str | None:
    for claim in ("name", "preferred_username"):
        if isinstance(name := profile.get(claim), str) and name.strip():
            # A JWT can hold half of a surrogate pair, which no database can.
            return name.strip()[:200].encode(errors="replace").decode()
    return None
