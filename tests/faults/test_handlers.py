"""Every way in which a handler can misbehave, all at once, beside an app whose handler is sound."""

from collections import Counter

from tests.egress.handlers import serving
from tests.faults.capped import capped_server
from tests.support.forms import short_form_on

RUNS_EACH = 3

# The class of the error, and the attempts that were made of the two allowed.
OUTCOMES = {
    "hang": ("timeout", 2),
    "drip-headers": ("timeout", 2),
    "drip-body": ("timeout", 2),
    "reset": ("handler_unreachable", 2),
    "cut-short": ("handler_unreachable", 2),
    "not-http": ("handler_unreachable", 2),
    "redirect": ("handler_error", 2),
    "big-error": ("handler_error", 2),
    "endless": ("output_too_large", 1),
    "endless-interim": ("handler_unreachable", 2),
    "endless-trailer": ("handler_unreachable", 2),
    "bomb": ("output_too_large", 1),
    "bad-gzip": ("handler_unreachable", 2),
    "endless-gzip": ("handler_unreachable", 2),
}


@short_form_on("sqlite")
def test_each_fails_its_own_step_and_nothing_else(tmp_path, database, shop, is_long):
    runs_each = RUNS_EACH if is_long else 1
    with serving() as handlers, capped_server(tmp_path, database) as server:
        shop.open(server)
        runs = {}
        for manner, (error_class, _) in OUTCOMES.items():
            app = server.new_app(manner, f"{handlers.url}/{manner}")
            step = {
                "timeout_seconds": 1 if error_class == "timeout" else 30,
                "retry": {"max_attempts": 2, "base_delay_ms": 10},
            }
            app.register({"work": step})
            runs[manner] = [app.start() for _ in range(runs_each)]
        shop.send(server).expect(202)
        shop.reconcile(server)

        for manner, expected in OUTCOMES.items():
            for run_id in runs[manner]:
                run = server.app(manner).ended(run_id)
                outcome = run["error"]["class"], run["steps"]["work"]["attempts"]
                assert outcome == expected, manner
        assert (
            server.app("redirect").run(runs["redirect"][0])["steps"]["work"]["error"]["status"]
            == 307
        )
        assert Counter(path for path, *_ in handlers.requests) == {
            f"/{manner}": attempts * runs_each for manner, (_, attempts) in OUTCOMES.items()
        }
