import argparse
import importlib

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
add_options(parser)
options = parser.parse_args()
names = options.names
if unknown := set(names) - set(BENCHMARKS):
    parser.error(f"no benchmark named {', '.join(sorted(unknown))}")
for name in names or BENCHMARKS:
    benchmark = importlib.import_module(f"bench.{name}")
    print(f"{name}: {benchmark.__doc__}", flush=True)
    if name == "neighbours":
        benchmark.main(options)
    else:
        benchmark.main()
