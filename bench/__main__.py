import argparse
import importlib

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
    "fairness",
    "bulk",
    "scaling",
    "soak",
)

parser = argparse.ArgumentParser(prog="python -m bench", description="Run on an idle machine.")
parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)}; all by default")
names = parser.parse_args().names
if unknown := set(names) - set(BENCHMARKS):
    parser.error(f"no benchmark named {', '.join(sorted(unknown))}")
for name in names or BENCHMARKS:
    benchmark = importlib.import_module(f"bench.{name}")
    print(f"{name}: {benchmark.__doc__}", flush=True)
    benchmark.main()
