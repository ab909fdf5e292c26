"""The three steps as a Restate workflow, for granian to serve."""

import restate

three = restate.Workflow("three")


# Async, which spares each step a thread.
async def step():
    return None


@three.main()
async def run(context: restate.WorkflowContext, event: dict) -> str:
    for name in "abc":
        await context.run_typed(name, step)
    return "done"


app = restate.app([three])
