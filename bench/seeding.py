"""Filling a running server's database through the engine, which is quicker than through HTTP."""

from contextlib import closing

from foliot.engine.core import prepare_run
from tests.support.local import Local

_PER_COMMIT = 500


def start_runs(server, app_id, workflow, count):
    with closing(Local(server.environ)) as local:
        engine = local.engine
        engine.outlet = None
        version = local.store.read(lambda tx: engine.catalog.latest(tx, app_id, workflow))
        new = prepare_run(version, {}, None, "bench")
        for _ in range(count // _PER_COMMIT):
            local.store.write(lambda tx: [engine.start(tx, new) for _ in range(_PER_COMMIT)])
