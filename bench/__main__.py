import argparse
import importlib
import os

from bench.neighbours.options import add_options

# Each is a module of this package, with a `main` and a docstring of one line.
BENCHMARKS = (
    "throughput",
    "latency",
    "intake",
    "idle",
    "nodes",
    "pull",
    "million",
    "dormant",
    "calls",
    "waiting",
    "fairness",
    "keys",
    "schedules",
    "neighbours",
    "bulk",
    "scaling",
    "soak",
)

parser = argparse.ArgumentParser(prog="python -m bench", description="Run on an idle machine.")
parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)}; all by default")
group = parser.add_argument_group("throughput")
group.add_argument(
    "--runs", type=int, default=2000, help="a turn, for the fastest (default: %(default)s)"
)
group.add_argument(
    "--other-python",
    type=os.path.abspath,
    metavar="PATH",
    help="the Python of another checkout, whose Foliot is then a contender too",
)
group.add_argument("--only", metavar="WORDS", help="of contenders' names, separated by commas")
add_options(parser)
options = parser.parse_args()
names = options.names
if unknown := set(names) - set(BENCHMARKS):
    parser.error(f"no benchmark named {', '.join(sorted(unknown))}")
if options.runs < 40:
    parser.error("--runs must be at least 40")
if options.other_python and not os.access(options.other_python, os.X_OK):
    parser.error(f"--other-python: {options.other_python} is not a program")
for name in names or BENCHMARKS:
    benchmark = importlib.import_module(f"bench.{name}")
    print(f"{name}: {benchmark.__doc__}", flush=True)
    if name in ("throughput", "neighbours"):
        benchmark.main(options)
    else:
        benchmark.main()
