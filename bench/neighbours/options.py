"""The benchmark's flags. Every benchmark's command line has them, so this imports nothing heavy."""

import argparse


def add_options(parser):
    group = parser.add_argument_group("neighbours")
    group.add_argument(
        "--loads", type=lambda text: text.split(","), help="separated by commas; all by default"
    )
    group.add_argument("--list-loads", action="store_true", help="name the loads, and run none")
    group.add_argument("--database", choices=("sqlite", "postgres"), help="both by default")
    group.add_argument("--scale", type=_positive, default=1, help="multiplies each load's size")
    group.add_argument(
        "--limit",
        type=_positive,
        default=300,
        metavar="SECONDS",
        help="after which a load has failed, its set-up and checks included (default: %(default)s)",
    )


def _positive(text):
    if not 0 < float(text) < float("inf"):
        raise argparse.ArgumentTypeError("must be more than 0")
    return float(text)
