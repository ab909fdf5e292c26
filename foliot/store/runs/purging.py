"""Deleting runs. A run can hold a gigabyte, so it is hidden at once, and then deleted in parts."""

from foliot.store.db.transaction import Statement, Transaction

NO_APP = ""
"""What a hidden run belongs to, so that no app's query finds it."""

_FEW_ROWS = 32
_ROWS_AT_A_TIME = 256
_ROWS_BETWEEN_WAITS = 8

_HIDDEN = f"""
    app_id = '{NO_APP}', status = 'completed', ended_at = NULL,
    key_digest = NULL, idempotency_digest = NULL
"""
_HIDE = Statement(f"UPDATE run SET {_HIDDEN} WHERE id = :id")
_HIDE_DESCENDANTS = Statement(f"UPDATE run SET {_HIDDEN} WHERE root_id = :id")
# Newest first, or a root would take all of its descendants with it in one statement.
_NEXT = Statement("""
    SELECT id, uuid FROM run WHERE app_id IN (:app_id, :app_id)
    ORDER BY app_id DESC, created_at DESC, id DESC LIMIT :limit
""")
_DELETE_RUN = Statement("DELETE FROM run WHERE id = :run_id")

# For each table: three columns that tell a run's rows apart, and how to find a row by them.
_OF_STEP = "item, name, '' AS key", "item = :number AND name = :name"
_NUMBERED = "number, '' AS name, '' AS key", "number = :number"
_TABLES = {
    "step_call": ("item, name, key", f"{_OF_STEP[1]} AND key = :key"),
    "link": ("item, name, token", f"{_OF_STEP[1]} AND token = :key"),
    "kept_state": _NUMBERED,
    "step_output": _OF_STEP,
    "step_input": _OF_STEP,
    "step": _OF_STEP,
    "signal": _NUMBERED,
    "event": _NUMBERED,
}
_SOME_ROWS = Statement(
    " UNION ALL ".join(
        f"""SELECT '{table}', some_rows.* FROM (
            SELECT {key} FROM {table} WHERE run_id = :run_id LIMIT {_ROWS_AT_A_TIME}
        ) AS some_rows"""
        for table, (key, _) in _TABLES.items()
    )
)
_DELETE_ROW = {
    table: Statement(f"DELETE FROM {table} WHERE run_id = :run_id AND {is_this_row}")
    for table, (_, is_this_row) in _TABLES.items()
}


def hide(tx: Transaction, root_id: int) -> None:
    """From now on the run and its descendants do not exist, and their keys are free."""
    tx.run(_HIDE, id=root_id)
    tx.run(_HIDE_DESCENDANTS, id=root_id)


def hidden(tx: Transaction, limit: int) -> list[tuple[int, str]]:
    return [(row[0], row[1]) for row in tx.run(_NEXT, app_id=NO_APP, limit=limit)]


def delete_hidden(tx: Transaction, run_id: int) -> None:
    """As much of the run as the turn has time for."""
    while len(rows := tx.run(_SOME_ROWS, run_id=run_id)) > _FEW_ROWS:
        for count, (table, number, name, key) in enumerate(rows, 1):
            tx.run(_DELETE_ROW[table], run_id=run_id, number=number, name=name, key=key)
            if count % _ROWS_BETWEEN_WAITS == 0:
                tx.flush()  # Or the time that Postgres takes would not show.
                if tx.is_turn_over:
                    return
    tx.run(_DELETE_RUN, run_id=run_id)
