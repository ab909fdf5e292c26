"""Three made-up suppliers. Each knows a booking by the id of the task that asked for it."""

from foliot.sdk import Fail, Steps, Task

NO_CARS = {"Venice"}
BOOKINGS: dict[str, str] = {}

steps = Steps()
app = steps.wsgi()


def book(task: Task, what: str, price: int) -> dict:
    BOOKINGS[task.id] = f"{what} {task.params['city']}"
    return {"booking": BOOKINGS[task.id], "price": price}


@steps.step
def flight(task: Task) -> dict:
    return book(task, "flight to", 240)


@steps.step
def hotel(task: Task) -> dict:
    return book(task, "hotel in", 380)


@steps.step
def car(task: Task) -> dict:
    if task.params["city"] in NO_CARS:
        raise Fail(f"there are no cars in {task.params['city']}")
    return book(task, "car in", 90)


@steps.step
def itinerary(task: Task) -> dict:
    booked = [task.inputs[name] for name in ("flight", "hotel", "car")]
    return {
        "bookings": [each["booking"] for each in booked],
        "total": sum(each["price"] for each in booked),
    }


@steps.step("cancel_flight")
@steps.step("cancel_hotel")
@steps.step("cancel_car")
def cancel(task: Task) -> dict:
    """A step that failed is undone too, as it may have booked before its answer was lost."""
    return {"cancelled": BOOKINGS.pop(task.undoes["taskId"], None)}
