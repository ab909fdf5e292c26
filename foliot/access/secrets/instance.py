"""The instance folder, and the keys that are generated there when no setting gives them."""

import base64
import fcntl
import os
import secrets
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from foliot.access.secrets.vault import Vault, key_check
from foliot.errors import StartupError
from foliot.settings import MIN_TOKEN_LENGTH, Settings, read_master_key
from foliot.store.db.database import Store

MASTER_KEY_FILE = "master.key"
NEXT_KEY_FILE = "master.key.next"
OPERATOR_TOKEN_FILE = "operator.token"
GENERATED_TOKEN_NAME = "admin"


def make_folder(settings: Settings) -> None:
    with _using_folder(settings):
        settings.instance_dir.mkdir(mode=0o700, parents=True, exist_ok=True)


def require_key_source(settings: Settings, *, single_machine: bool) -> None:
    if settings.master_key is None and not single_machine:
        raise StartupError(
            "FOLIOT_MASTER_KEY is required with Postgres, so that every node has the same one. "
            "Make one with: openssl rand -base64 32"
        )


def open_vault(settings: Settings, store: Store) -> Vault:
    """Raises `StartupError` unless the key is the one that sealed this database's secrets."""
    require_key_source(settings, single_machine=store.dialect.single_machine)
    check = store.read(key_check)
    key_file = settings.instance_dir / MASTER_KEY_FILE
    if settings.master_key is None:
        _finish_replacing_key_file(settings, store)
    vault = Vault(settings.master_key or _key_from_file(settings, key_file, is_needed=bool(check)))
    if check is None:
        store.write(vault.adopt)
    if not store.read(vault.fits):
        source = "FOLIOT_MASTER_KEY" if settings.master_key else str(key_file)
        raise StartupError(
            f"{source} is not the master key that this database's secrets are encrypted with"
        )
    return vault


@contextmanager
def replacing_key_file(
    settings: Settings, key: bytes, *, is_current: Callable[[], bool]
) -> Iterator[None]:
    """Both keys are on disk while the block moves the database from the one to the other."""
    with _holding_folder(settings) as listing:
        if not is_current():
            raise StartupError("another foliot rekey has just changed the master key")
        (settings.instance_dir / NEXT_KEY_FILE).unlink(missing_ok=True)
        _write_once(settings, NEXT_KEY_FILE, lambda: base64.b64encode(key).decode())
        yield
        _promote_next_key(settings, listing)


def generate_operator_token(settings: Settings) -> str | None:
    """The new token, if none is set and none was generated before."""
    if settings.operator_tokens:
        return None
    return _write_once(settings, OPERATOR_TOKEN_FILE, lambda: f"folop_{secrets.token_urlsafe(32)}")


def operator_tokens(settings: Settings) -> Mapping[str, str]:
    if settings.operator_tokens:
        return settings.operator_tokens
    token_file = settings.instance_dir / OPERATOR_TOKEN_FILE
    token = _read(settings, token_file)
    if len(token) < MIN_TOKEN_LENGTH:
        raise StartupError(f"{token_file} holds no usable token. Delete it to get a new one.")
    return {GENERATED_TOKEN_NAME: token}


def _key_from_file(settings: Settings, key_file: Path, *, is_needed: bool) -> bytes:
    if is_needed and not key_file.exists():
        raise StartupError(
            f"this database's secrets are encrypted with a master key, but {key_file} is "
            "missing and FOLIOT_MASTER_KEY is not set. Restore one of them."
        )
    _write_once(settings, key_file.name, lambda: base64.b64encode(os.urandom(32)).decode())
    return _read_key(settings, key_file)


def _finish_replacing_key_file(settings: Settings, store: Store) -> None:
    """After a change of key that was cut off between its commit and its rename."""
    next_file = settings.instance_dir / NEXT_KEY_FILE
    if os.path.exists(next_file):
        with _holding_folder(settings) as listing:
            if next_file.exists() and store.read(Vault(_read_key(settings, next_file)).fits):
                _promote_next_key(settings, listing)


def _promote_next_key(settings: Settings, listing: int) -> None:
    (settings.instance_dir / NEXT_KEY_FILE).replace(settings.instance_dir / MASTER_KEY_FILE)
    os.fsync(listing)


def _read_key(settings: Settings, key_file: Path) -> bytes:
    try:
        return read_master_key(_read(settings, key_file))
    except ValueError:
        raise StartupError(f"{key_file} does not hold 32 bytes in base64") from None


def _read(settings: Settings, path: Path) -> str:
    with _using_folder(settings):
        return path.read_text("utf-8-sig", "replace").strip()


def _write_once(settings: Settings, name: str, make: Callable[[], str]) -> str | None:
    """The file appears whole or not at all, and of two processes only one writes it."""
    folder = settings.instance_dir
    with _using_folder(settings):
        if (folder / name).exists():
            return None
        make_folder(settings)
        text = make()
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            print(text, file=draft, flush=True)
            os.fsync(draft.fileno())
            try:
                os.link(draft.name, folder / name)
            except FileExistsError:
                return None
        listing = os.open(folder, os.O_RDONLY)
        os.fsync(listing)
        os.close(listing)
    return text


@contextmanager
def _holding_folder(settings: Settings) -> Iterator[int]:
    with _using_folder(settings):
        listing = os.open(settings.instance_dir, os.O_RDONLY)
        try:
            fcntl.flock(listing, fcntl.LOCK_EX)
            yield listing
        finally:
            os.close(listing)


@contextmanager
def _using_folder(settings: Settings) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise StartupError(
            f"cannot use the instance folder {settings.instance_dir} (FOLIOT_INSTANCE_DIR): {error}"
        ) from None
