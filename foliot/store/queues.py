"""Finding work in the hot table. Each query is answered from one partial index."""

from foliot.store import gates
from foliot.store.records import HeldPush, TaskRef
from foliot.store.text import escape
from foliot.store.transaction import Statement, Transaction

PUSH = "queue = 'push' AND NOT paused"
PULL = "queue = 'pull' AND NOT paused"
TIMER = "queue IN ('claimed', 'sleep', 'signal', 'relay', 'child')"

# Hops through the index from one lane to the next, so that a long backlog costs nothing.
_PUSH_HEADS = Statement(f"""
    WITH RECURSIVE busy (lane) AS (
        SELECT min(lane) FROM task WHERE {PUSH}
        UNION ALL
        SELECT (SELECT min(lane) FROM task WHERE {PUSH} AND lane > busy.lane)
        FROM busy WHERE busy.lane IS NOT NULL
    )
    SELECT lane, (SELECT min(due_at) FROM task WHERE {PUSH} AND lane = busy.lane)
    FROM busy WHERE lane IS NOT NULL
""")
_DUE_PUSHES = Statement(f"""
    SELECT run_id, item, name FROM task
    WHERE {PUSH} AND lane = :lane AND due_at <= :now ORDER BY due_at LIMIT :limit
""")
_NEXT_PULL_STEP = Statement(f"""
    SELECT workflow, name, lane, due_at FROM task
    WHERE {PULL} AND app_id = :app_id AND workflow = :workflow AND name > :name
    ORDER BY name, due_at LIMIT 1
""")
_NEXT_PULL_WORKFLOW = Statement(f"""
    SELECT workflow, name, lane, due_at FROM task
    WHERE {PULL} AND app_id = :app_id AND workflow > :workflow
    ORDER BY workflow, name, due_at LIMIT 1
""")
_DUE_PULLS = Statement(f"""
    SELECT due_at, run_id, item, name FROM task
    WHERE {PULL} AND app_id = :app_id AND workflow = :workflow AND name = :name AND due_at <= :now
    ORDER BY due_at LIMIT :limit
""")
_DUE_TIMERS = Statement(f"""
    SELECT run_id, item, name FROM task
    WHERE {TIMER} AND due_at <= :now ORDER BY due_at LIMIT :limit
""")
_NEXT_TIMER = Statement(f"SELECT min(due_at) FROM task WHERE {TIMER}")
_HELD = Statement("SELECT run_id, item, name, holder, token FROM task WHERE holder IS NOT NULL")
# Only items are indexed by id. A run has few open steps, and they are spared the writes.
_BY_ID = Statement("""
    SELECT run_id, item, name FROM task WHERE run_id = :run_id AND item = -1 AND task_id = :task_id
    UNION ALL
    SELECT run_id, item, name FROM task WHERE task_id = :task_id AND item >= 0
""")
_POSTPONE = Statement("""
    UPDATE task SET due_at = :due_at WHERE run_id = :run_id AND item = :item AND name = :name
""")


def push_heads(tx: Transaction) -> dict[str, int]:
    """For each lane with pushes to send, when the first can start. Full lanes are left out."""
    starts = (
        (lane, gates.earliest_start(tx, lane, due_at)) for lane, due_at in tx.run(_PUSH_HEADS)
    )
    return {lane: start for lane, start in starts if start is not None}


def push_lanes(tx: Transaction, app_id: str) -> list[str]:
    return [lane for lane, _ in tx.run(_PUSH_HEADS) if gates.app_of(lane) == app_id]


def due_pushes(tx: Transaction, lane: str, limit: int) -> list[TaskRef]:
    return [TaskRef(*row) for row in tx.run(_DUE_PUSHES, lane=lane, now=tx.now, limit=limit)]


def pull_heads(tx: Transaction, app_id: str) -> dict[tuple[str, str], int]:
    """For each workflow and step with tasks to claim, when the first can start."""
    heads = {}
    row = tx.one(_NEXT_PULL_WORKFLOW, app_id=app_id, workflow="")
    while row is not None:
        workflow, name, lane, due_at = row
        if (start := gates.earliest_start(tx, lane, due_at)) is not None:
            heads[workflow, name] = start
        row = tx.one(_NEXT_PULL_STEP, app_id=app_id, workflow=workflow, name=name) or tx.one(
            _NEXT_PULL_WORKFLOW, app_id=app_id, workflow=workflow
        )
    return heads


def due_pulls(
    tx: Transaction, app_id: str, steps: list[tuple[str, str]], limit: int
) -> list[TaskRef]:
    """The tasks of these workflows' steps that have waited longest."""
    rows = [
        row
        for workflow, name in steps
        for row in tx.run(
            _DUE_PULLS, app_id=app_id, workflow=workflow, name=name, now=tx.now, limit=limit
        )
    ]
    return [TaskRef(*row[1:]) for row in sorted(rows)[:limit]]


def due_timers(tx: Transaction, limit: int) -> list[TaskRef]:
    return [TaskRef(*row) for row in tx.run(_DUE_TIMERS, now=tx.now, limit=limit)]


def next_timer(tx: Transaction) -> int | None:
    due_at: int | None = tx.run(_NEXT_TIMER)[0][0]
    return due_at


def pushes_in_flight(tx: Transaction) -> list[HeldPush]:
    return [HeldPush(TaskRef(*row[:3]), row[3], row[4]) for row in tx.run(_HELD)]


def find(tx: Transaction, run_id: int, task_id: str) -> TaskRef | None:
    row = tx.one(_BY_ID, task_id=escape(task_id), run_id=run_id)
    return TaskRef(*row) if row and row[0] == run_id else None


def postpone(tx: Transaction, task: TaskRef, due_at: int) -> None:
    tx.run(_POSTPONE, run_id=task.run_id, item=task.item, name=task.name, due_at=due_at)
