"""Finding a database's master key without making, replacing or adopting one."""

from dataclasses import dataclass
from pathlib import Path

from foliot.access.secrets.instance import MASTER_KEY_FILE, NEXT_KEY_FILE
from foliot.access.secrets.vault import CannotOpen, Vault
from foliot.errors import StartupError
from foliot.settings import Settings, read_master_key


@dataclass(frozen=True)
class FoundKey:
    vault: Vault
    file: Path | None = None

    @property
    def place(self) -> str:
        return str(self.file.absolute()) if self.file else "FOLIOT_MASTER_KEY"

    def opens(self, sealed: str) -> bool:
        try:
            self.vault.rewrap(sealed, self.vault)
        except (CannotOpen, ValueError):
            return False
        return True


def find_key(settings: Settings, key_check: str | None, of: object) -> FoundKey:
    """The key that a server would start with. Raises `StartupError` unless it opens `key_check`."""
    if settings.master_key:
        keys = [FoundKey(Vault(settings.master_key))]
    else:
        # The second is there after a change of key that was cut off.
        files = (settings.instance_dir / name for name in (MASTER_KEY_FILE, NEXT_KEY_FILE))
        keys = [key for file in files if (key := _from_file(file))]
    if not keys:
        raise StartupError(
            f"the master key of {of} is missing: FOLIOT_MASTER_KEY is not set, and there is no "
            f"{settings.instance_dir / MASTER_KEY_FILE}. Put the key in one of them."
        )
    for key in keys:
        if key_check is None or key.opens(key_check):
            return key
    raise StartupError(
        f"{keys[0].place} is not the master key of {of}. Give the key that its secrets were "
        "encrypted with, and keep a copy of this one."
    )


def _from_file(file: Path) -> FoundKey | None:
    try:
        return FoundKey(Vault(read_master_key(file.read_text("utf-8-sig").strip())), file)
    except FileNotFoundError:
        return None
    except OSError as error:
        raise StartupError(f"cannot read {file}: {error.strerror}") from None
    except ValueError:
        raise StartupError(f"{file} does not hold 32 bytes in base64") from None
