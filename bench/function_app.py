"""The three steps as one durable function on the SDK, in the shape of Restate's workflow."""

from foliot_sdk import Steps, Task

steps = Steps()


# Async, which spares each call a thread.
async def step():
    return None


@steps.step
async def function(task: Task) -> str:
    for name in "abc":
        await task.run(name, step)
    return "done"


app = steps.asgi()
