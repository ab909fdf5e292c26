"""Another app's small run, and /health, beside each of the heaviest loads that are allowed."""


def main(options):
    # Not at the top, or the handler and the probe would each import the whole benchmark.
    from bench.neighbours.command import run

    run(options)
