"""Envelope encryption: each secret has a key of its own, and the master key wraps that."""

import base64
import logging
import os

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from foliot.errors import RequestError
from foliot.store.db.transaction import Transaction
from foliot.store.models.tenants import KeyCheck

log = logging.getLogger(__name__)

_FORMAT = "v1"
_NONCE_BYTES = 12
_KEY_CHECK_PURPOSE = "key check"


class CannotOpen(Exception):
    """Sealed under another key or for another purpose, or altered since."""


class KeyReplaced(RequestError):
    status = 503
    code = "master_key_replaced"

    def __init__(self) -> None:
        super().__init__("The master key was replaced. This server must restart with the new one.")
        log.error("%s", self.message)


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


def key_check(tx: Transaction) -> str | None:
    """None until a master key is first used with this database."""
    row = tx.get(KeyCheck, KeyCheck.id == 1)
    return row.sealed if row else None


class Vault:
    def __init__(self, master_key: bytes) -> None:
        self._master_key = master_key
        self._master = AESGCM(master_key)

    def seal(self, tx: Transaction, secret: str, purpose: str) -> str:
        """For `tx` to store. Refuses if the database has moved on to another master key.

        `purpose` names the owner, so a sealed value copied to another row opens nothing.
        """
        self.hold(tx)
        return self._seal(secret, purpose)

    def open(self, sealed: str, purpose: str) -> str:
        _, wrapped, secret = sealed.split(".")
        return decrypt(AESGCM(decrypt(self._master, wrapped, _FORMAT)), secret, purpose).decode()

    def rewrap(self, sealed: str, successor: "Vault") -> str:
        """The secret itself is never decrypted."""
        _, wrapped, secret = sealed.split(".")
        own_key = decrypt(self._master, wrapped, _FORMAT)
        return f"{_FORMAT}.{encrypt(successor._master, own_key, _FORMAT)}.{secret}"

    def derived_key(self, purpose: str) -> AESGCM:
        """For what is short-lived and need not survive a change of master key."""
        return AESGCM(HKDF(hashes.SHA256(), 32, None, purpose.encode()).derive(self._master_key))

    def fits(self, tx: Transaction) -> bool:
        """Whether this is the key of the database's secrets."""
        try:
            return (check := key_check(tx)) is not None and not self.open(check, _KEY_CHECK_PURPOSE)
        except CannotOpen:
            return False

    def confirm(self, tx: Transaction) -> None:
        if not self.fits(tx):
            raise KeyReplaced

    def hold(self, tx: Transaction) -> None:
        """Keep the database on this key until `tx` ends."""
        tx.lock("master key")
        self.confirm(tx)

    def adopt(self, tx: Transaction) -> None:
        """Become the key of a database that has none yet."""
        tx.lock("master key")
        if key_check(tx) is None:
            tx.create(KeyCheck, id=1, sealed=self._seal("", _KEY_CHECK_PURPOSE))

    def _seal(self, secret: str, purpose: str) -> str:
        own_key = AESGCM.generate_key(256)
        wrapped = encrypt(self._master, own_key, _FORMAT)
        return f"{_FORMAT}.{wrapped}.{encrypt(AESGCM(own_key), secret.encode(), purpose)}"
