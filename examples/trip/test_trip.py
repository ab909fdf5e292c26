import pytest
from handler import BOOKINGS, hotel, steps

from foliot.sdk import Fail


@pytest.fixture(autouse=True)
def workflow(foliot):
    BOOKINGS.clear()
    foliot.load("workflow.yaml", steps=steps)


def undone(run):
    ended = [event["step"] for event in run.history if event["type"] == "step_completed"]
    return [step.removeprefix("cancel_") for step in ended if step.startswith("cancel_")]


def test_a_confirmed_trip_keeps_its_bookings(foliot):
    run = foliot.start("book-trip", {"city": "Oslo"})
    run.signal("confirmed")
    foliot.advance(hours=1)
    assert run.output == {"bookings": list(BOOKINGS.values()), "total": 710}
    assert (run.status, undone(run)) == ("completed", [])


def test_a_failure_undoes_the_bookings_last_first(foliot):
    run = foliot.start("book-trip", {"city": "Venice"})
    assert (run.status, undone(run), BOOKINGS) == ("failed", ["car", "hotel", "flight"], {})


def test_a_cancel_undoes_them(foliot):
    run = foliot.start("book-trip", {"city": "Oslo"})
    run.cancel()
    assert (run.status, BOOKINGS) == ("cancelled", {})


def test_so_does_the_deadline(foliot):
    run = foliot.start("book-trip", {"city": "Oslo"})
    foliot.advance(minutes=14)
    assert len(BOOKINGS) == 3
    foliot.advance(minutes=1)
    assert (run.error["class"], BOOKINGS) == ("run_timeout", {})


def test_a_booking_whose_answer_was_lost_is_undone(foliot):
    def book_and_hang_up(task):
        hotel(task)
        raise Fail("the line went dead")

    foliot.replace("hotel", book_and_hang_up)
    run = foliot.start("book-trip", {"city": "Oslo"})
    assert run.steps["cancel_hotel"].output == {"cancelled": "hotel in Oslo"}
    assert (undone(run), BOOKINGS) == (["hotel", "flight"], {})


def test_a_redrive_books_everything_again(foliot):
    run = foliot.start("book-trip", {"city": "Oslo"})
    foliot.advance(minutes=15)
    run.redrive()
    foliot.advance(minutes=14)
    run.signal("confirmed")
    assert (run.status, len(BOOKINGS)) == ("completed", 3)


def test_an_undo_that_fails_stops_no_other_and_can_be_finished(foliot):
    foliot.hold("cancel_hotel")
    run = foliot.start("book-trip", {"city": "Venice"})
    assert run.undoing == {"cause": "failed"}
    run.steps["cancel_hotel"].fail("the hotel does not answer")
    assert (run.error["class"], list(BOOKINGS.values())) == ("undo_failed", ["hotel in Venice"])

    run.skip("cancel_hotel")  # Someone has phoned them.
    assert (run.status, run.error["step"]) == ("failed", "car")
