"""Repairs that check their own dry run."""


def repair(app, run_id, action, **body):
    """Checks on the way that the dry run changes nothing and says the same."""
    send = app.patch if action == "state" else app.post
    before = app.run(run_id), app.history(run_id)
    preview = send(f"/runs/{run_id}/{action}", body | {"dryRun": True}).expect(200)
    assert (app.run(run_id), app.history(run_id)) == before
    assert send(f"/runs/{run_id}/{action}", body).expect(200) == preview
    return preview["willRun"]


def refused(app, run_id, action, status=409, **body):
    before = app.run(run_id), app.history(run_id)
    for dry_run in (True, False):
        problem = app.post(f"/runs/{run_id}/{action}", body | {"dryRun": dry_run}).expect(status)
    assert (app.run(run_id), app.history(run_id)) == before
    return problem["message"]
