"""Interleaved rounds, and how they are printed."""

from statistics import median

ROUNDS = 3


def interleaved(contenders, rounds=ROUNDS):
    """Calls each in turn, round after round, so that a noisy minute is shared between them."""
    results = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, measure in contenders.items():
            results[name].append(measure())
    return results


def pick(results, figure):
    """One figure, from contenders that each return a dictionary of them."""
    return {
        name: [figures[figure] for figures in rounds]
        for name, rounds in results.items()
        if figure in rounds[0]
    }


def show(results, unit, digits=0, average=median):
    for name, values in results.items():
        figures = average(values), min(values), max(values)
        middle, low, high = (f"{figure:,.{digits}f}" for figure in figures)
        print(f"  {name:<38}{middle:>8} {unit} ({low} to {high})", flush=True)


def judge(what, value, *, at_least=None, at_most=None):
    if at_least is not None:
        target, met = f"at least {at_least}", value >= at_least
    else:
        target, met = f"at most {at_most}", value <= at_most
    print(f"  {what}: {round(value, 3):.4g} (target: {target}; {'met' if met else 'MISSED'})")


def compare(results, first, second, *, at_least=None, at_most=None, average=median):
    what = f"{first} / {second}"
    if first in results and second in results:
        ratio = average(results[first]) / average(results[second])
        judge(what, ratio, at_least=at_least, at_most=at_most)
    else:
        print(f"  {what}: not measured")
