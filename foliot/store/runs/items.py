"""The lists that `for_each` steps iterate."""

from foliot.store.db.transaction import Statement, Transaction
from foliot.store.models.calls import StepCall
from foliot.store.models.runs import Step, StepInput, StepOutput, Task
from foliot.store.runs.records import WHOLE_STEP

_OF_STEP = "run_id = :run_id AND name = :name"
_INPUT = Statement(f"SELECT input FROM step_input WHERE {_OF_STEP} AND item = :item")
_SAVE_INPUT = Statement("""
    INSERT INTO step_input (run_id, item, name, input) VALUES (:run_id, :item, :name, :input)
    ON CONFLICT (run_id, item, name) DO UPDATE SET input = excluded.input
""")
_OUTPUTS = Statement(f"SELECT item, output FROM step_output WHERE {_OF_STEP} AND item >= 0")


def load_input(tx: Transaction, run_id: int, name: str, item: int) -> str:
    text: str = tx.run(_INPUT, run_id=run_id, name=name, item=item)[0][0]
    return text


def save_inputs(tx: Transaction, run_id: int, inputs: dict[tuple[str, int], str]) -> None:
    for (name, item), text in inputs.items():
        tx.weigh(text)
        tx.append(_SAVE_INPUT, (run_id, item, name, text))
    tx.flush()


def load_outputs(tx: Transaction, run_id: int, name: str) -> dict[int, str]:
    return {row[0]: row[1] for row in tx.run(_OUTPUTS, run_id=run_id, name=name)}


def opened_after(
    tx: Transaction, run_id: int, name: str, status: str | None, after: int, limit: int
) -> list[int]:
    """The indexes of items that have begun."""
    query = Step.select(Step.item).where(
        Step.run == run_id, Step.item > after, Step.name == name, Step.status != "pending"
    )
    if status is not None:
        query = query.where(Step.status == status)
    return [row[0] for row in tx.select(query.order_by(Step.item).limit(limit).tuples())]


def delete_all(tx: Transaction, run_id: int, name: str) -> None:
    for table in (Step, StepOutput, StepCall, Task):
        tx.change(
            table.delete().where(table.run == run_id, table.item > WHOLE_STEP, table.name == name)
        )
    tx.change(StepInput.delete().where(StepInput.run == run_id, StepInput.name == name))
