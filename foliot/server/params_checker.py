"""The program that `params_process` starts. A question is three lines, and its answer two."""

import os
import signal
import sys
from functools import lru_cache

from foliot import jsontext
from foliot.workflows.params import ParamsSchema


@lru_cache(16)
def _schema(text: bytes) -> ParamsSchema:
    return ParamsSchema(jsontext.load(text.decode()))


def main() -> None:
    os.set_blocking(sys.stdin.fileno(), True)
    lines = sys.stdin.buffer
    for seconds, schema_text, params_text in zip(lines, lines, lines, strict=False):
        schema, params = _schema(schema_text), jsontext.load(params_text.decode())
        os.write(sys.stdout.fileno(), b"begun\n")
        # With no handler for its signal, the timer ends this process wherever it is.
        signal.setitimer(signal.ITIMER_PROF, float(seconds))
        problem = schema.problem(params)
        signal.setitimer(signal.ITIMER_PROF, 0)
        os.write(sys.stdout.fileno(), f"{jsontext.dump(problem)}\n".encode())


if __name__ == "__main__":
    main()
