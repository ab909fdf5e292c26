"""A token that is signed with one of the sender's published keys. The body is not signed."""

import json
from contextlib import suppress
from typing import Any

from marshmallow import Schema, ValidationError, fields, validate, validates_schema

from foliot.plugin import AuthMode, Claims, Delivery, KeyPair, Refused, hookimpl

from ._jwks import keys_for
from ._keys import as_pem, private_key
from ._proof import header_field, mismatch, required_header, seconds_now

# With none that has a shared key, so that a public key cannot be used as one.
_ALGORITHMS = [
    *(f"{kind}{bits}" for kind in ("RS", "PS", "ES") for bits in (256, 384, 512)),
    "EdDSA",
]
_LEEWAY_SECONDS = 60
_GOOGLE = ("https://accounts.google.com", "accounts.google.com")


class Jwt(AuthMode):
    name = "jwt"
    gives_claims = True

    class Config(Schema):
        jwks_url = fields.String(
            required=True,
            validate=validate.Regexp(
                r"https?://[^\s/@]+(/\S*)?\Z",
                error="must be a URL, such as https://example.com/keys",
            ),
        )
        issuer = fields.String(required=True, validate=validate.Length(min=1))
        audience = fields.String(required=True, validate=validate.Length(min=1))
        claims = fields.Dict(keys=fields.String(), load_default=dict)
        header = header_field(required=False)

        @validates_schema
        def check_claims(self, data: dict[str, Any], **_: Any) -> None:
            for name, wanted in data["claims"].items():
                # A blank would be met by every token that lacks the claim.
                if any(choice in (None, "", []) for choice in _choices(wanted)):
                    raise ValidationError(f"must give {name!r} a value", "claims")
            if data["issuer"] in _GOOGLE and not data["claims"].keys() & {"email", "sub"}:
                raise ValidationError(
                    "must give the 'email' or 'sub' to accept, because any Google account can "
                    "get a token for your audience",
                    "claims",
                )

    def verify(self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]) -> Claims:
        header = _header(config)
        token = required_header(delivery, header).rpartition(" ")[2]
        claims = _signed_claims(delivery, token, header, config["jwks_url"])
        _check_times(claims, delivery.received_at.timestamp())
        # Google writes its name in two ways.
        issuers = _GOOGLE if config["issuer"] in _GOOGLE else (config["issuer"],)
        if claims.get("iss") not in issuers:
            raise Refused("the token is from another issuer")
        audiences = claims.get("aud")
        if config["audience"] not in (audiences if isinstance(audiences, list) else [audiences]):
            raise Refused("the token is for another audience")
        for name, wanted in config["claims"].items():
            if claims.get(name) not in _choices(wanted):
                raise Refused(f"the token's {name!r} is missing, or is not what claims asks for")
        return claims

    def sign(
        self, delivery: Delivery, config: dict[str, Any], secrets: dict[str, str]
    ) -> dict[str, str]:
        import jwt
        from cryptography.hazmat.primitives.asymmetric import ec, rsa

        kinds = (rsa.RSAPrivateKey, ec.EllipticCurvePrivateKey)
        key, now = private_key(secrets, kinds, "an RSA or P-256 key"), int(seconds_now(delivery))
        claims = {"iss": config["issuer"], "aud": config["audience"], "iat": now, "exp": now + 3600}
        claims |= {name: _choices(wanted)[0] for name, wanted in config["claims"].items()}
        token = jwt.encode(claims, key, "RS256" if isinstance(key, rsa.RSAPrivateKey) else "ES256")
        header = _header(config)
        return {header: f"Bearer {token}" if header.lower() == "authorization" else token}

    def make_key_pair(self, config: dict[str, Any]) -> KeyPair:
        from cryptography.hazmat.primitives.asymmetric import ec
        from jwt.algorithms import ECAlgorithm

        key = ec.generate_private_key(ec.SECP256R1())
        document = json.dumps({"keys": [ECAlgorithm.to_jwk(key.public_key(), as_dict=True)]})
        return KeyPair(private_key=as_pem(key), documents={config["jwks_url"]: document.encode()})

    def proof_headers(self, config: dict[str, Any]) -> tuple[str, ...]:
        return (_header(config),)


def _header(config: dict[str, Any]) -> str:
    return str(config.get("header", "Authorization"))


def _choices(wanted: Any) -> list[Any]:
    return wanted if isinstance(wanted, list) and wanted else [wanted]


def _signed_claims(delivery: Delivery, token: str, header: str, url: str) -> Claims:
    import jwt

    try:
        head = jwt.get_unverified_header(token)
    except (jwt.PyJWTError, ValueError, RecursionError):
        raise Refused(f"the {header} header is malformed: it holds no JWT") from None
    if head.get("alg") not in _ALGORITHMS:
        raise Refused("the token is not signed with a private key")
    keys = keys_for(delivery, url, head.get("kid"))
    if not keys:
        raise Refused("the token's key is not among those at jwks_url")
    for key in keys:
        # A key of another kind than the token's is a TypeError.
        with suppress(jwt.PyJWTError, TypeError, ValueError):
            return Claims(json.loads(jwt.PyJWS().decode(token, key, _ALGORITHMS)))
    raise mismatch(header)


def _check_times(claims: Claims, now: float) -> None:
    ends, begins = claims.get("exp"), claims.get("nbf", 0)
    if not (isinstance(ends, int | float) and isinstance(begins, int | float)):
        raise Refused("the token does not say when it expires")
    if not now <= ends + _LEEWAY_SECONDS:
        raise Refused("the token has expired")
    if not now >= begins - _LEEWAY_SECONDS:
        raise Refused("the token is not valid yet; check this server's clock")


@hookimpl
def foliot_auth_modes() -> list[AuthMode]:
    return [Jwt()]
