"""Making bulk jobs, and doing their duty by hand."""

from foliot.dispatch.duties.bulk_jobs import BulkJobs
from foliot.store.runs import bulk_jobs

CHAIN = {"reserve": None, "ship": {"depends_on": ["reserve"]}}


def new_duty(local):
    return BulkJobs(local.store, local.engine, local.services.callers)


def failed_runs(local, app, count):
    """Each has completed `reserve` and failed at `ship`."""
    app.register(CHAIN)
    run_ids = []
    for _ in range(count):
        run_ids.append(app.start())
        local.complete("reserve")
        local.fail("ship")
    return run_ids


class Jobs:
    def __init__(self, local, app):
        self.local, self.app, self.duty = local, app, new_duty(local)

    def make(self, action, **body):
        return self.app.post("/bulk-jobs", {"action": action, **body}).expect(202)["id"]

    def work(self):
        """Until no job is due."""
        while self.local.store.read(
            lambda tx: any(head.due_at <= tx.now for head in bulk_jobs.heads(tx))
        ):
            self.duty.tick()

    def do(self, action, **body):
        job_id = self.make(action, **body)
        self.work()
        assert self.view(job_id)["status"] == "completed"
        return job_id

    def view(self, job_id):
        return self.app.get(f"/bulk-jobs/{job_id}").expect(200)

    def progress(self, job_id):
        job = self.view(job_id)
        return job["status"], job["done"]

    def results(self, job_id, query=""):
        return self.app.items(f"/bulk-jobs/{job_id}/results?{query}")
