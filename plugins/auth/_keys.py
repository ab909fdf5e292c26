"""Private keys, which only `sign` needs. The library is imported late, to keep the start quick."""

from typing import Any

from foliot.plugin import Refused


def private_key(secrets: dict[str, str], kind: Any, described: str) -> Any:
    from cryptography.exceptions import UnsupportedAlgorithm
    from cryptography.hazmat.primitives.serialization import load_pem_private_key

    if "private_key" not in secrets:
        raise Refused(f"this sender signs with a private key; give {described} with --private-key")
    try:
        key = load_pem_private_key(secrets["private_key"].encode(), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        key = None
    if not isinstance(key, kind):
        raise Refused(f"the private key must be {described} in PEM, with no password")
    return key


def as_pem(key: Any) -> str:
    from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat

    pem: bytes = key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
    return pem.decode()
