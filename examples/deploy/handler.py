"""The build machine. It claims its tasks, so it needs no address that Foliot can reach."""

import logging
from collections import Counter

from foliot_sdk import Fail, Steps, Task

POLL_SECONDS = 2
MOST_POLLS = 300

steps = Steps()
log = logging.getLogger("deploy")


class Platform:
    """Stands in for your hosting. A rollout is live when it is asked about for the second time."""

    def __init__(self) -> None:
        self.asked: Counter[str] = Counter()

    def roll_out(self, image: str) -> None:
        log.info("%s: rolling out", image)

    def is_live(self, image: str) -> bool:
        self.asked[image] += 1
        return self.asked[image] > 1

    def stop(self, image: str) -> None:
        log.info("%s: rollout stopped", image)


platform = Platform()


def image_of(task: Task) -> str:
    return f"{task.params['repository']}:{task.params['commit'][:12]}"


@steps.step
def build(task: Task) -> dict[str, str]:
    for stage in ("fetch", "compile", "test", "package"):
        if task.abandoned.is_set():
            raise Fail("the build is no longer wanted")
        log.info("%s: %s", image_of(task), stage)
    return {"image": image_of(task)}


@steps.step
def deploy(task: Task) -> None:
    """It starts from the top after each sleep, and the calls that it has made return at once."""
    image = task.inputs["build"]["image"]
    task.run("roll_out", platform.roll_out, image)
    for _ in range(MOST_POLLS):
        if task.run("is_live", platform.is_live, image):
            task.patch_state({"live": image})
            return
        task.sleep("pause", POLL_SECONDS)
    raise Fail(f"{image} did not go live")


@steps.step
def stop_rollout(task: Task) -> None:
    platform.stop(image_of(task))


if __name__ == "__main__":
    logging.basicConfig(level=logging.INFO, format="%(message)s")
    steps.worker(concurrency=4).run()
