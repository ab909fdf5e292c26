"""The program that `process` starts.

A question is three lines: the seconds allowed, a schema, and parameters. Without parameters, it is
about the schema itself. The answer is two lines: that the work has begun, and what is wrong.
"""

import os
import signal
import sys
from dataclasses import asdict
from functools import lru_cache

from foliot.common import jsontext
from foliot.common.jsontext import Json
from foliot.workflows.model.params import ParamsSchema


@lru_cache(16)
def _schema(text: bytes) -> ParamsSchema:
    return ParamsSchema(jsontext.load(text.decode()))


def _answer(schema_text: bytes, params_text: bytes, seconds: float) -> Json:
    if not params_text.strip():
        # Imported here, because a process that checks parameters starts faster without it.
        from foliot.workflows.loading.checks.params_schema import params_schema_fault

        _begin(seconds)
        fault = params_schema_fault(jsontext.load(schema_text.decode()))
        return fault and asdict(fault)
    schema, params = _schema(schema_text), jsontext.load(params_text.decode())
    _begin(seconds)
    return schema.problem(params)


def _begin(seconds: float) -> None:
    os.write(sys.stdout.fileno(), b"begun\n")
    # With no handler for its signal, the timer ends this process wherever it is.
    signal.setitimer(signal.ITIMER_PROF, seconds)


def main() -> None:
    os.set_blocking(sys.stdin.fileno(), True)
    lines = sys.stdin.buffer
    for seconds, schema_text, params_text in zip(lines, lines, lines, strict=False):
        answer = _answer(schema_text, params_text, float(seconds))
        signal.setitimer(signal.ITIMER_PROF, 0)
        os.write(sys.stdout.fileno(), f"{jsontext.dump(answer)}\n".encode())


if __name__ == "__main__":
    main()
