"""`kill -9` while runs undo their work, with two servers on one database."""

from concurrent.futures import ThreadPoolExecutor
from random import Random

from tests.faults.storm import assert_no_traceback, skip_the_silence
from tests.faults.test_kills import VICTIMS, Node
from tests.faults.travel import Travel, problems
from tests.support.forms import short_form_on

SHORT = ["worker"] * 4


@short_form_on("sqlite")
def test_all_that_was_done_is_undone_in_order(request, serve, database, handler, chance, is_long):
    kills = request.config.getoption("kills")
    victims = chance.choices(VICTIMS, k=kills) if is_long else SHORT
    travel = Travel(handler.url)
    handler.respond = travel.respond
    nodes = [Node(serve, travel, Random(chance.random())) for _ in range(2)]
    travel.open(nodes[0].server)

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(Node.suffer, nodes, [victims[::2], victims[1::2]]))
    if not is_long:
        skip_the_silence(database)

    runs = travel.reconcile(nodes[0].server)
    assert_no_traceback(*nodes[0].lives, *nodes[1].lives)
    cut_off = sum(
        event["type"] == "attempt_interrupted" and event["step"].startswith("undo_")
        for run in runs
        for event in run["history"]
    )
    print(f"{len(victims)} kills: {len(runs)} runs, {cut_off} undos cut off")
    assert cut_off or not is_long


def test_the_log_gives_away_each_kind_of_wrong_undoing():
    run = {"workflow": "cancelled", "status": "cancelled", "error": None, "parent": None}
    flight, car = ({"step": name, "taskId": name} for name in ("flight", "car"))
    undo_flight, undo_car = (
        {"step": f"undo_{work['step']}", "taskId": f"undo {work['step']}", "undoes": work}
        for work in (flight, car)
    )

    def found(*tasks):
        return "; ".join(problems(run | {"history": []}, tasks))

    assert found(flight, car, undo_car, undo_car, undo_flight) == ""
    assert "these stand" in found(flight, car, undo_car)
    assert "flight was undone before car" in found(flight, car, undo_flight, undo_car)
    assert "after its undo" in found(flight, undo_flight, flight)
    assert "two task ids" in found(flight, undo_flight, undo_flight | {"taskId": "other"})
