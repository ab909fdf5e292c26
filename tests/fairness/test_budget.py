import gevent
import pytest
from gevent.event import Event
from hypothesis import given, settings
from hypothesis import strategies as st

from foliot.fairness.budget import Budget, WaitingBudget
from foliot.fairness.owners import Owner, current_owner
from foliot.fairness.parsing import Parsing
from foliot.fairness.rota import Rota

BUSY, QUIET = Owner("team", "busy"), Owner("other team", "quiet")


def fill(budget, owner, amount=1):
    count = 0
    while budget.take(owner, object(), amount):
        count += 1
    return count


def as_owner(owner, function, *arguments):
    def run():
        current_owner.set(owner)
        return function(*arguments)

    return gevent.spawn(run)


@pytest.mark.parametrize(("total", "alone"), [(1, 1), (2, 1), (3, 2), (256, 128)])
def test_an_app_that_is_alone_gets_half(total, alone):
    assert fill(Budget(total), BUSY) == alone


@settings(max_examples=50, derandomize=True, database=None, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 40), st.integers(0, 5)), max_size=80))
def test_whatever_one_workspace_takes_another_finds_room(takers):
    budget = Budget(256)
    for app, workflow in takers:
        fill(budget, Owner("team", str(app), str(workflow)))
    assert budget.held_by(("team",)) <= 240
    assert budget.take(QUIET, object())


def test_workspaces_take_turns_before_their_apps_do():
    waiting = {Owner("a", "1"): "aaa", Owner("a", "2"): "AAA", Owner("b", "1"): "bbb"}
    rota = Rota()
    assert "".join(rota.in_turn(waiting)) == "abAbabAaA"
    rota.note_served(Owner("a", "1"))
    assert "".join(rota.in_turn(waiting)) == "bAbabAaAa"


def test_those_who_wait_get_room_in_turn_and_one_who_gives_up_keeps_none():
    budget, served = WaitingBudget(1), []

    def use(name):
        with budget.holding(1):
            served.append(name)

    ticket = budget.wait_for(1)
    with pytest.raises(TimeoutError):
        budget.wait_for(1, patience_seconds=0)
    waiters = [as_owner(BUSY, use, number) for number in range(4)] + [as_owner(QUIET, use, "quiet")]
    gevent.idle()
    waiters.pop(1).kill()
    budget.release(ticket)
    gevent.joinall(waiters, raise_error=True)
    assert served == [0, "quiet", 2, 3]
    assert fill(budget, BUSY) == 1


def test_large_bodies_are_parsed_in_turn_and_small_ones_at_once():
    parsing, order = Parsing(), []

    def parse(name, size):
        with parsing.turn(size):
            order.append(name)

    bodies = [*((BUSY, n, 10**6) for n in range(4)), (QUIET, "large", 10**6), (BUSY, "small", 100)]
    gevent.joinall([as_owner(owner, parse, *body) for owner, *body in bodies], raise_error=True)
    assert order == [0, "small", 1, "large", 2, 3]


def test_one_who_has_waited_in_its_turn_gets_back_in_line():
    parsing, order, has_secrets = Parsing(), [], Event()

    def parse(name):
        with parsing.turn(10**6):
            has_secrets.wait()
            parsing.wait_for_processor(10**6)
            order.append(name)
            gevent.get_hub().loop.run_callback(order.append, "the loop")

    parsers = [as_owner(BUSY, parse, name) for name in range(3)]
    gevent.idle()
    has_secrets.set()
    gevent.joinall(parsers, raise_error=True)
    assert order[:5] == [0, "the loop", 1, "the loop", 2]
