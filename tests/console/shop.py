"""An app whose orders fail to ship until its carrier is mended."""

import itertools

STEPS = {
    "reserve": None,
    "ship": {"depends_on": ["reserve"]},
    "notify": {"depends_on": ["ship"]},
}
APPROVAL = {
    "approve": {"wait": {"signal": "approved", "fail_on": ["rejected"]}},
    "pay": {"depends_on": ["approve"]},
}
PULL = {"dispatch": "pull"}
TRIGGER = {"type": "webhook", "path": "/orders", "auth": {"mode": "none"}}

_numbers = itertools.count()


class Shop:
    def __init__(self, server, handler):
        self.app = server.new_app(f"shop-{next(_numbers)}", handler.url)
        self.app.register(STEPS, key="params.order")
        self.id = self.app.id
        self.trouble = "the carrier is down"
        handler.respond = self._respond

    def _respond(self, task):
        if task["step"] == "ship" and self.trouble:
            retryable = task["params"].get("retryable", False)
            return 503, {"error": {"message": self.trouble, "retryable": retryable}}, {}
        return {"output": task["params"], "state": task["params"].get("state", {})}

    def failed_run(self, order="A-1", **params):
        run_id = self.app.start({"order": order, **params})
        assert self.app.ended(run_id)["status"] == "failed"
        return run_id

    def fail_each(self, step, message):
        """Fails every task of a pulled step that is due. `message` is made from the task."""
        while tasks := self.app.claim(steps=[step], max=100):
            for task in tasks:
                error = {"message": message(task), "retryable": False}
                self.app.answer(task, "fail", error=error).expect(200)

    def page_of(self, run_id):
        return f"apps/{self.id}/runs/{run_id}"
