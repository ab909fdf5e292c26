"""Earlier versions of a run's state.

A function must see the same state each time that it is replayed, while other steps go on changing
it. So a task's row names the version that it was sent, and a version is kept while a row names it.
"""

from foliot.store.db.transaction import Statement, Transaction

# Only items are indexed by version. A run has few open steps, and they are spared the writes.
_IS_NEEDED = """(
    EXISTS (SELECT 1 FROM task WHERE run_id = :run_id AND item = -1 AND state_version = :version)
    OR EXISTS (SELECT 1 FROM task WHERE run_id = :run_id AND item >= 0 AND state_version = :version)
)"""
_KEEP = Statement(f"""
    INSERT INTO kept_state (run_id, number, state)
    SELECT run_id, :version, state FROM run_payload WHERE run_id = :run_id AND {_IS_NEEDED}
""")
_DROP = Statement(
    f"DELETE FROM kept_state WHERE run_id = :run_id AND number = :version AND NOT {_IS_NEEDED}"
)
_LOAD = Statement("SELECT state FROM kept_state WHERE run_id = :run_id AND number = :version")
_RELEASE_ALL = Statement(
    "UPDATE task SET state_version = NULL WHERE run_id = :run_id AND state_version IS NOT NULL"
)
_DROP_ALL = Statement("DELETE FROM kept_state WHERE run_id = :run_id")


def keep_if_needed(tx: Transaction, run_id: int, version: int) -> None:
    """Call it just before the stored state, which has this version, is replaced."""
    tx.run(_KEEP, run_id=run_id, version=version)


def drop_unless_needed(tx: Transaction, run_id: int, version: int) -> None:
    tx.run(_DROP, run_id=run_id, version=version)


def load(tx: Transaction, run_id: int, version: int) -> str | None:
    row = tx.one(_LOAD, run_id=run_id, version=version)
    return row[0] if row else None


def release_all(tx: Transaction, run_id: int) -> None:
    """From their next attempts on, all of the run's tasks see its present state."""
    tx.run(_RELEASE_ALL, run_id=run_id)
    tx.run(_DROP_ALL, run_id=run_id)
