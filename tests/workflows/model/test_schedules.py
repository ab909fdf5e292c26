import json
from datetime import datetime, timedelta
from functools import cache
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from foliot.workflows.loading.faults import InvalidWorkflow
from foliot.workflows.model.schedules import Schedule
from tests.workflows.samples import load, only_fault, with_steps

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)

MINUTE = 60_000
CLOCK_CHANGES = [
    ("Europe/Berlin", "2027-03-28T01:00"),
    ("Europe/Berlin", "2027-10-31T01:00"),
    ("Europe/Dublin", "2027-10-31T01:00"),
    ("America/Havana", "2024-03-10T05:00"),  # Midnight is skipped,
    ("America/Havana", "2024-11-03T05:00"),  # and repeated.
    ("America/Santiago", "2024-04-07T03:00"),  # Back into the day before.
    ("Australia/Lord_Howe", "2024-04-06T15:00"),  # By half an hour.
    ("Australia/Lord_Howe", "2024-10-05T15:30"),
    ("Antarctica/Troll", "2024-10-27T01:00"),  # By two hours.
    ("Pacific/Apia", "2011-12-30T10:00"),  # A whole day is skipped.
]


def ms(utc):
    return int(datetime.fromisoformat(f"{utc}Z").timestamp()) * 1000


def ticks(schedule, after, until):
    found = []
    while (after := schedule.next_after(after)) <= until:
        found.append(after)
    return found


def with_schedule(cron="@daily", **more):
    keys = "".join(f"  {key}: {json.dumps(value)}\n" for key, value in more.items())
    return with_steps("a: ") + f"schedule:\n  cron: {json.dumps(cron)}\n{keys}"


@pytest.mark.parametrize(
    ("cron", "after", "expected"),
    [
        ("0 6,9 * * *", "03-27T00:00", "03-27T05:00 03-27T08:00 03-28T04:00 03-28T07:00"),
        ("30 2 * * *", "03-27T00:00", "03-27T01:30 03-28T01:00 03-29T00:30"),
        ("30 2 * * *", "10-30T00:00", "10-30T00:30 10-31T00:30 11-01T01:30"),
        ("*/30 2 * * *", "10-30T23:00", "10-31T00:00 10-31T00:30 11-01T01:00"),
        ("*/30 2 * * *", "03-28T00:00", "03-28T01:00 03-29T00:00"),
        ("30 * * * *", "10-31T00:00", "10-31T00:30 10-31T01:30 10-31T02:30"),
        ("30 * * * *", "03-28T00:00", "03-28T00:30 03-28T01:30 03-28T02:30"),
        ("@hourly", "01-01T00:00", "01-01T01:00 01-01T02:00"),
        ("@Daily", "01-01T00:00", "01-01T23:00 01-02T23:00"),
        ("@weekly", "01-01T00:00", "01-02T23:00 01-09T23:00"),
        ("@monthly", "01-01T00:00", "01-31T23:00 02-28T23:00"),
        ("@yearly", "01-01T00:00", "12-31T23:00"),
        ("0 12 L * *", "02-01T00:00", "02-28T11:00 03-31T10:00"),
        ("0 12 2 * mon", "01-01T00:00", "01-02T11:00 01-04T11:00"),
    ],
)
def test_ticks_in_berlin(cron, after, expected):
    schedule = load(with_schedule(cron, timezone="Europe/Berlin")).schedule
    times = [ms(f"2027-{time}") for time in expected.split()]
    assert ticks(schedule, ms(f"2027-{after}"), times[-1]) == times
    assert [schedule.latest_until(time) for time in times] == times
    assert [schedule.latest_until(time - 1) for time in times[1:]] == times[:-1]


@cache
def watch_the_clock(zone, start, end):
    """For each minute: the time shown, and the times reached or passed for the first time."""
    furthest, readings = None, []
    for now in range(start, end + 1, MINUTE):
        wall = datetime.fromtimestamp(now // 1000, ZoneInfo(zone)).replace(tzinfo=None)
        furthest = furthest or wall
        reached = []
        while furthest < wall:
            furthest += timedelta(minutes=1)
            reached.append(furthest)
        readings.append((now, wall, reached))
    return readings


@seeded
@given(
    st.sets(st.sampled_from([0, 1, 15, 29, 30, 45, 59]), min_size=1) | st.just(range(60)),
    st.sets(st.sampled_from([0, 1, 2, 3, 12, 23]), min_size=1) | st.just(range(24)),
    st.sampled_from(CLOCK_CHANGES),
    st.lists(st.tuples(st.integers(-150, 150), st.integers(-1, 1)), min_size=3, max_size=3),
)
def test_both_directions_agree_with_a_watched_clock(minutes, hours, change, offsets):
    zone, changed_at = change[0], ms(change[1])
    cron = " ".join(",".join(map(str, values)) for values in (minutes, hours)) + " * * *"
    schedule, span = Schedule(cron, zone), 52 * 60 * MINUTE
    expected = [
        now
        for now, shown, reached in watch_the_clock(zone, changed_at - span, changed_at + span)
        for time in ([shown] if len(hours) == 24 else reached)
        if time.minute in minutes and time.hour in hours
    ]
    for whole_minutes, milliseconds in offsets:
        at = changed_at + whole_minutes * MINUTE + milliseconds
        assert schedule.next_after(at) == min(tick for tick in expected if tick > at)
        assert schedule.latest_until(at) == max(tick for tick in expected if tick <= at)


@pytest.mark.parametrize(
    ("cron", "at", "expected"),
    [
        ("* * * * *", "2027-01-01T08:00:59", "2027-01-01T08:00"),
        ("* * * 1 *", "2027-12-31T00:00", "2027-01-31T23:59"),
        ("* * 29 2 */7", "2128-02-28T00:00", "2088-02-29T23:59"),
    ],
)
def test_the_latest_tick_takes_few_searches(cron, at, expected, monkeypatch):
    searches, search = [], Schedule.next_after
    monkeypatch.setattr(Schedule, "next_after", lambda *args: searches.append(1) or search(*args))
    assert Schedule(cron).latest_until(ms(at)) == ms(expected)
    assert len(searches) < 100


def test_no_tick_is_left():
    assert Schedule("@yearly").next_after(ms("9999-06-01T00:00")) is None
    assert Schedule("0 0 */31 2 1#2").next_after(0) is None


def test_what_a_file_gives():
    assert load(with_schedule()).schedule == Schedule("@daily", "UTC", {}, "skip")
    source = with_schedule(params={"n": 1}, overlap="allow") + "params_schema: {required: [n]}"
    assert load(source).schedule == Schedule("@daily", "UTC", {"n": 1}, "allow")


@pytest.mark.parametrize(
    ("cron", "expected"),
    [
        ("", " must have five fields, not 0 (line 4)"),
        ("0 0 0 * * *", " must have five fields, not 6 (line 4)"),
        ("60 * * * *", ": '60' is not a valid minute (line 4). Use 0 to 59"),
        ("*/0 * * * *", ": '*/0' is not a valid minute (line 4)"),
        ("0 22-2 * * *", ": '22-2' is not a valid hour (line 4)"),
        ("0 0 ? * MON", ": '?' is not a valid day of the month (line 4)"),
        ("0 0 30 2 *", " never fires (line 4)"),
        ("0 0 */31 2 1#2", " never fires (line 4)"),
        ("@dayly", ": no shorthand named '@dayly' (line 4). Did you mean '@daily'?"),
        ("@reboot", ": no shorthand named '@reboot' (line 4). They are @hourly"),
        ("9" * 5000 + " * * * *", " must NOT have more than 1000 characters (line 4)"),
        (5, " must be string (line 4)"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_cron_lines(cron, expected):
    assert only_fault(with_schedule(cron)).startswith(f"schedule/cron{expected}")


@pytest.mark.parametrize("cron", ["@daily", "* * * * *", "*/5 * * * *"])
def test_a_cron_line_that_yaml_needs_in_quotes(cron):
    fault = only_fault(with_steps("a: ") + f"schedule:\n  cron: {cron}\n")
    assert "(line 4)" in fault and fault.endswith(("line in quotes.", "* in quotes."))


@seeded
@given(st.lists(st.just("*") | st.text("*/,-#0125LW²", max_size=5), min_size=5, max_size=5))
def test_any_cron_line_is_refused_or_ticks(parts):
    try:
        schedule = load(with_schedule(" ".join(parts))).schedule
    except InvalidWorkflow as error:
        assert {fault.line for fault in error.faults} == {4}
    else:
        now = ms("2027-01-01T00:00")
        assert schedule.next_after(schedule.latest_until(now)) == schedule.next_after(now) > now


@pytest.mark.parametrize(
    ("zone", "nearest"),
    [
        ("Europe/Berln", "Europe/Berlin"),
        ("europe/berlin", "Europe/Berlin"),
        ("New York", "America/New_York"),
        ("utc", "UTC"),
        *((zone, None) for zone in ["../x", "/etc/localtime", "localtime", "posixrules", ""]),
        # What looks nearest to these is hours away.
        *((zone, None) for zone in ["PST", "CEST", "GMT+2", "UTC+2"]),
    ],
)
def test_bad_time_zones(zone, nearest):
    advice = f"Did you mean {nearest!r}?" if nearest else "Write an IANA name"
    assert only_fault(with_schedule(timezone=zone)).startswith(
        f"schedule/timezone: no time zone named {zone!r} (line 5). {advice}"
    )


@pytest.mark.parametrize(
    ("more", "schema", "expected"),
    [
        ({}, "{required: [n]}", "must have required property 'n' (line 3)"),
        ({"params": {"n": "1"}}, "{properties: {n: {type: number}}}", "/n must be number (line 5)"),
        ({}, "false", "must NOT be present (line 3)"),
    ],
)
def test_parameters_that_do_not_fit(more, schema, expected):
    fault = only_fault(with_schedule(**more) + f"params_schema: {schema}")
    assert fault.startswith(f"schedule/params do not fit params_schema: {expected}")


def test_a_refused_schema_is_not_run():
    assert only_fault(with_schedule() + "params_schema: {$ref: '#'}").startswith("params_schema")


@pytest.mark.parametrize("value", [".nan", '"\\ud800"', "1e999"])
def test_parameters_that_are_not_json(value):
    schema = "params_schema: {properties: {n: {minLength: 1, minimum: 0}}}"
    assert "(line 5)" in only_fault(with_schedule() + f"  params: {{n: {value}}}\n{schema}")
