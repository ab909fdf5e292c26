"""Telling whether an app that writes little shares the writer with another."""

import time
from collections import Counter

_WRITING_FOR_SECONDS = 10
_SAMPLE = 128
_BUSY_SHARE = 8
"""An app with this many of a sample's writes is busy."""


class QuietApps:
    """A quiet app gains from short commits. Apps that are all busy gain from long ones."""

    def __init__(self) -> None:
        self._last_app = ""
        self._shared_until = 0.0
        self._sample: list[str] = []
        self._busy: set[str] = set()
        self._quiet_until: dict[str, float] = {}

    def note_write(self, app: str) -> None:
        if app != self._last_app:
            if self._last_app:
                self._shared_until = time.monotonic() + _WRITING_FOR_SECONDS
            self._last_app = app
        if app not in self._busy:
            self._quiet_until[app] = time.monotonic() + _WRITING_FOR_SECONDS
        self._sample.append(app)
        if len(self._sample) == _SAMPLE:
            self._end_sample()

    @property
    def is_one_beside_another(self) -> bool:
        now = time.monotonic()
        return now < self._shared_until and any(now < end for end in self._quiet_until.values())

    def _end_sample(self) -> None:
        now, counts, self._sample = time.monotonic(), Counter(self._sample), []
        self._busy = {app for app, count in counts.items() if count >= _BUSY_SHARE}
        still_quiet = self._quiet_until.keys() - self._busy
        self._quiet_until = {
            app: end for app in still_quiet if now < (end := self._quiet_until[app])
        }
