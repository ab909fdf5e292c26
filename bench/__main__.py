import argparse

from bench import bulk, dormant, scaling, throughput

BENCHMARKS = {"throughput": throughput, "dormant": dormant, "bulk": bulk, "scaling": scaling}

parser = argparse.ArgumentParser(prog="python -m bench", description="Run on an idle machine.")
parser.add_argument("names", nargs="*", help=f"any of {', '.join(BENCHMARKS)}; all by default")
names = parser.parse_args().names
if unknown := set(names) - BENCHMARKS.keys():
    parser.error(f"no benchmark named {', '.join(sorted(unknown))}")
for name in names or BENCHMARKS:
    print(f"{name}: {BENCHMARKS[name].__doc__}", flush=True)
    BENCHMARKS[name].main()
