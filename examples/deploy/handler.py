"""The build machine. It claims its tasks, so it needs no address that Foliot can reach."""

import logging

from foliot_sdk import Fail, Steps, Task

steps = Steps()
log = logging.getLogger("deploy")


@steps.step
def build(task: Task) -> dict[str, str]:
    image = f"{task.params['repository']}:{task.params['commit'][:12]}"
    for stage in ("fetch", "compile", "test", "package"):
        if task.abandoned.is_set():
            raise Fail("the build is no longer wanted")
        log.info("%s: %s", image, stage)
    return {"image": image}


@steps.step
def deploy(task: Task) -> None:
    image = task.inputs["build"]["image"]
    log.info("%s: deploy", image)
    task.patch_state({"live": image})


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    steps.worker(concurrency=4).run()
