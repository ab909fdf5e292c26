"""Envelope encryption: each secret has a key of its own, and the master key wraps that."""

import base64
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

_FORMAT = "v1"
_NONCE_BYTES = 12


class CannotOpen(Exception):
    """Sealed under another key or for another purpose, or altered since."""


def encrypt(key: AESGCM, plain: bytes, purpose: str) -> str:
    nonce = os.urandom(_NONCE_BYTES)
    sealed = nonce + key.encrypt(nonce, plain, purpose.encode())
    return base64.urlsafe_b64encode(sealed).decode().rstrip("=")


def decrypt(key: AESGCM, text: str, purpose: str) -> bytes:
    try:
        sealed = base64.urlsafe_b64decode(text + "==")
        return key.decrypt(sealed[:_NONCE_BYTES], sealed[_NONCE_BYTES:], purpose.encode())
    except (InvalidTag, ValueError):
        raise CannotOpen from None


class Vault:
    def __init__(self, master_key: bytes) -> None:
        self._master_key = master_key
        self._master = AESGCM(master_key)

    def seal(self, secret: str, purpose: str) -> str:
        """`purpose` names the owner, so a sealed value copied to another row opens nothing."""
        own_key = AESGCM.generate_key(256)
        wrapped = encrypt(self._master, own_key, _FORMAT)
        return f"{_FORMAT}.{wrapped}.{encrypt(AESGCM(own_key), secret.encode(), purpose)}"

    def open(self, sealed: str, purpose: str) -> str:
        _, wrapped, secret = sealed.split(".")
        return decrypt(AESGCM(decrypt(self._master, wrapped, _FORMAT)), secret, purpose).decode()

    def derived_key(self, purpose: str) -> AESGCM:
        """For what is short-lived and need not survive a change of master key."""
        return AESGCM(HKDF(hashes.SHA256(), 32, None, purpose.encode()).derive(self._master_key))
