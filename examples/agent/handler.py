"""An agent's loop. Each answer of the model and each use of a tool is done once, and recorded."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from model import Message, ToolUse, ask_model

from foliot_sdk import CallFailed, Fail, Steps, Task, current_call

MOST_TURNS = 20
ORDERS = {"A-1": {"total": 4200, "status": "lost in the post"}}

steps = Steps()
app = steps.wsgi()


@dataclass
class Request:
    question: str
    approver: str


def find_order(order: str) -> dict[str, Any]:
    if order not in ORDERS:
        raise Fail(f"there is no order {order}")
    return ORDERS[order]


def refund(order: str) -> dict[str, Any]:
    """Give the payment provider this key, so that a crash in the middle cannot pay twice."""
    return {"refunded": find_order(order)["total"], "idempotency_key": current_call().id}


def send_email(to: str, text: str) -> None:
    print(f"To: {to}\n{text}", flush=True)


TOOLS = {"find_order": find_order, "refund": refund}
NEED_APPROVAL = {"refund"}


@steps.step
def converse(task: Task[Request]) -> str:
    messages = [Message("user", task.params.question)]
    for _ in range(MOST_TURNS):
        reply = task.run("model", ask_model, messages)
        if reply.tool is None:
            return str(reply.content)
        messages += [reply, Message("tool", use_tool(task, reply.tool))]
    raise Fail(f"the model had no answer after {MOST_TURNS} turns")


def use_tool(task: Task[Request], use: ToolUse) -> Any:
    """What goes wrong is told to the model, which may try something else."""
    if use.name not in TOOLS:
        return {"error": f"there is no tool {use.name}"}
    if use.name in NEED_APPROVAL and not is_approved(task, use):
        return {"error": "a person did not approve this"}
    try:
        return task.run(use.name, lambda: TOOLS[use.name](**use.arguments))
    except CallFailed as failure:
        return {"error": failure.message}


def is_approved(task: Task[Request], use: ToolUse) -> bool:
    links = task.links("approval", ["approved", "rejected"])
    text = (
        f"The assistant wants to use {use.name} with {use.arguments}.\n"
        f"Approve: {links['approved']}\nReject: {links['rejected']}"
    )
    task.run("email", send_email, task.params.approver, text)
    answer = task.wait("approval", ["approved", "rejected"], timeout=timedelta(days=2))
    return answer is not None and answer["signal"] == "approved"
