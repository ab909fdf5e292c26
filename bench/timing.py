"""The two ways in which every contender is timed, each after a warm-up."""

import time
from statistics import median

_REST_SECONDS = 0.01


def per_second(do_many, count):
    do_many(count // 5)
    started = time.perf_counter()
    do_many(count)
    return count / (time.perf_counter() - started)


def typical_milliseconds(do_one, count):
    """The median, with a rest before each so that it finds the server idle."""
    times = []
    for _ in range(count // 2 + count):
        time.sleep(_REST_SECONDS)
        started = time.perf_counter()
        do_one()
        times.append((time.perf_counter() - started) * 1000)
    return median(times[-count:])
