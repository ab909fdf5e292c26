"""Keeping secrets out of what is stored and logged."""

import re
from collections.abc import Iterable

# A shorter secret turns up inside ordinary words, so it only counts where it stands alone.
_DISTINCTIVE_LENGTH = 8


class SecretTexts:
    def __init__(self, values: Iterable[str]) -> None:
        self.values = frozenset(filter(None, values))
        as_in_headers = {value.encode().decode("latin-1") for value in self.values}
        self._texts = sorted(self.values | as_in_headers, key=len, reverse=True)

    def redact(self, text: str) -> str:
        for secret in self._texts:
            if secret in text:
                text = _pattern(secret).sub("[secret]", text)
        return text

    def without_holders(self, headers: dict[str, str]) -> dict[str, str]:
        """The headers that hold none of the secrets."""
        everything = "\n".join(headers.values())
        for secret in self._texts:
            if secret in everything:
                holds = _pattern(secret).search
                headers = {name: value for name, value in headers.items() if not holds(value)}
        return headers


def _pattern(secret: str) -> re.Pattern[str]:
    if len(secret) >= _DISTINCTIVE_LENGTH:
        return re.compile(re.escape(secret))
    return re.compile(f"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])")
