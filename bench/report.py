"""Interleaved rounds, and how they are printed."""

from statistics import median

ROUNDS = 3


def interleaved(contenders):
    """Calls each in turn, round after round, so that a noisy minute is shared between them."""
    results = {name: [] for name in contenders}
    for _ in range(ROUNDS):
        for name, measure in contenders.items():
            results[name].append(measure())
    return results


def show(results, unit, digits=0):
    for name, values in results.items():
        middle, low, high = (f"{v:,.{digits}f}" for v in (median(values), min(values), max(values)))
        print(f"  {name:<38}{middle:>8} {unit} ({low} to {high})", flush=True)


def compare(results, first, second, *, at_least=None, at_most=None):
    ratio = median(results[first]) / median(results[second])
    target = f"at least {at_least}" if at_least else f"at most {at_most}"
    met = ratio >= at_least if at_least else ratio <= at_most
    print(f"  {first} / {second}: {ratio:.2f} (target: {target}; {'met' if met else 'MISSED'})")
