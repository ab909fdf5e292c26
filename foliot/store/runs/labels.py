"""A run's labels, which are fixed when it starts."""

from collections.abc import Mapping

from foliot.store.db.text import digest, escape, unescape
from foliot.store.db.transaction import Statement, Transaction
from foliot.store.runs.records import RunRecord

MAX_SHOWN = 1000
"""A longer value is matched whole, but only so many characters are kept to be shown."""

_ADD = Statement("""
    INSERT INTO run_label (run_id, name, digest, app_id, created_at, value)
    VALUES (:run_id, :name, :digest, :app_id, :created_at, :value)
""")
_OF_RUN = Statement("SELECT name, value FROM run_label WHERE run_id = :run_id")


def digest_of(name: str, value: str) -> str:
    return digest(f"{name}:{value}")


def add(tx: Transaction, run: RunRecord, labels: Mapping[str, str]) -> None:
    for name, value in labels.items():
        tx.run(
            _ADD,
            run_id=run.id,
            name=name,
            digest=digest_of(name, value),
            app_id=run.app_id,
            created_at=run.created_at,
            value=escape(value if len(value) <= MAX_SHOWN else f"{value[:MAX_SHOWN]}…"),
        )


def of_run(tx: Transaction, run_id: int) -> dict[str, str]:
    return {name: unescape(value) for name, value in sorted(tx.run(_OF_RUN, run_id=run_id))}
