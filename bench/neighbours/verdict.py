"""Prints a load's figures at its two sizes, and holds them against the targets."""

from collections import Counter
from statistics import median

_MOST_GROWTH = 1.3
"""Of the cost of one unit of load: ten times the load may cost 13 times as much."""
_LEAST_SECONDS = 0.1
"""A smaller cost is mostly noise, so a ratio divides by this instead."""


def report(tenth, full):
    """Returns the names of the targets that were missed."""
    missed = []
    _row("", "a tenth", "full")
    _row("size", f"{tenth.count:,}", f"{full.count:,}")
    small, large = _figures(tenth), _figures(full)
    for name, (_, most) in (small | large).items():
        values = [figures[name][0] if name in figures else None for figures in (small, large)]
        worst = max(value for value in values if value is not None)
        _row(name, *map(_number, values), _judged(name, worst, most, missed))
    for name, *costs in (
        ("load's time, s", tenth.seconds, full.seconds),
        ("server's CPU, s", tenth.cpu_seconds, full.cpu_seconds),
    ):
        remark = ""
        if None not in costs and full.count > tenth.count:
            ratio = costs[1] / max(costs[0], _LEAST_SECONDS)
            most = _MOST_GROWTH * full.count / tenth.count
            remark = f"{ratio:.1f} times; {_judged(f'growth of {name}', ratio, most, missed)}"
        _row(name, *map(_number, costs), remark)
    _row("results", *("FAILED" if each.failure else "right" for each in (tenth, full)))
    for each in (tenth, full):
        if each.failure:
            print(f"    at {each.count:,}: {each.failure}", flush=True)
    return missed + ["results"] * bool(tenth.failure or full.failure)


def _figures(outcome):
    """By name: the value, and the most that it may be."""
    figures, statuses = {}, Counter(outcome.load_statuses)
    if outcome.probe:
        run, health = outcome.probe["run"], outcome.probe["health"]
        statuses += Counter(dict(run["statuses"])) + Counter(dict(health["statuses"]))
        figures = {
            "probe's runs": (len(run["seconds"]), None),
            "probe's run, median, s": (median(run["seconds"]), None),
            "probe's run, worst, s": (max(run["seconds"]), 2),
            "/health, worst, s": (max(health["seconds"]), 1),
            "probe's failures": (run["failures"] + health["failures"], 0),
        }
    return figures | {
        "5xx": (sum(count for status, count in statuses.items() if status >= 500), 0),
        "408": (statuses[408], 0),
        "peak RSS, MB": (round(outcome.peak_bytes / 1e6), 1000),
        **outcome.figures,
    }


def _judged(name, value, most, missed):
    if most is None:
        return ""
    if value > most:
        missed.append(name)
    return f"at most {most:g}, {'MISSED' if value > most else 'met'}"


def _number(value):
    if value is None:
        return "-"
    return f"{value:,}" if isinstance(value, int) else f"{value:,.3f}"


def _row(name, tenth, full, remark=""):
    print(f"    {name:<32}{tenth:>10}{full:>10}  {remark}".rstrip(), flush=True)
