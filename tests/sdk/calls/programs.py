"""Random programs of calls, and what each must come to with no Foliot under it."""

import asyncio
import zlib
from collections import Counter
from itertools import count

from foliot_sdk import CallFailed, Fail, current_call
from tests.sdk.calls.functions import result

LEAVES = ["run", "run", "flaky", "failing", "sleep", "timeout", "signal", "child", "bad child"]


def new_program(chance, has_branches):
    """A list of nodes, each a kind, a name of its own, a number, and the lists under it."""
    names = (f"c{n}" for n in count())

    def block(depth):
        return [node(depth) for _ in range(chance.randint(1, 3))]

    def node(depth):
        nests = ["loop", "if", "finally", *(["gather", "group", "race"] if has_branches else [])]
        is_leaf = depth == 0 or chance.random() < 0.45
        kind = chance.choice(LEAVES if is_leaf else nests)
        inner = [] if is_leaf or kind == "race" else [block(depth - 1), block(depth - 1)]
        return kind, next(names), chance.randint(1, 50), inner

    return [node(2) for _ in range(3)]


def signals_of(program):
    found = [name for kind, name, _, _ in program if kind in ("signal", "timeout")]
    return found + [name for *_, inner in program for block in inner for name in signals_of(block)]


def mixed(*parts):
    return zlib.crc32(repr(parts).encode())


class Interpreter:
    """One send of a program. Each result goes into the value that later calls are given."""

    def __init__(self, task, effects):
        self.task, self.effects = task, effects
        self.seen = []
        """Results, in the order in which the branches got them."""

    async def block(self, nodes, value, branch=""):
        for kind, name, number, inner in nodes:
            if inner or kind == "race":
                value = await self.nest(kind, branch + name, number, inner, value, branch)
            else:
                try:
                    got = await result(self.call(kind, branch + name, name, number, value))
                except CallFailed as error:
                    got = ("failed", error.name, error.n)
                got = got["state"] if kind == "child" else got
                self.seen.append((branch + name, got))
                value = mixed(value, sorted(got.items()) if isinstance(got, dict) else got)
        return value

    def call(self, kind, name, signal, number, value):
        if kind == "sleep":
            return self.task.sleep(name, number)
        if kind in ("signal", "timeout"):
            return self.task.wait(name, signal, number if kind == "timeout" else None)
        if kind in ("child", "bad child"):
            return self.task.child(name, "echo", {"value": value, "fails": kind != "child"})
        return self.task.run(name, self.work, kind, name, value)

    def work(self, kind, name, value):
        if kind == "flaky" and self.is_first_try():
            raise ConnectionError
        self.effects.append((name, value))
        if kind == "failing":
            raise Fail("no")
        return mixed(name, value)

    def is_first_try(self):
        return current_call().attempt == 1

    async def nest(self, kind, name, number, inner, value, branch):
        if kind == "loop":
            for _ in range(2):
                value = await self.block(inner[0], value, branch)
            return value
        if kind == "if":
            return await self.block(inner[value % 2], value, branch)
        if kind == "finally":
            try:
                value = await self.block(inner[0], value, branch)
            except Exception as error:
                value = repr(error)
            finally:
                value = await self.block(inner[1], value, branch)
            return value
        if kind == "race":
            return mixed(value, await self.race(name, [number + value % 3, number + 1.5]))
        branches = [self.block(block, value, f"{name}.{value % 1000}.") for block in inner]
        if kind == "gather":
            return mixed(await asyncio.gather(*branches))
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(each) for each in branches]
        return mixed([task.result() for task in tasks])

    async def race(self, name, seconds):
        racers = [asyncio.create_task(self.task.sleep(name, each)) for each in seconds]
        done, rest = await asyncio.wait(racers, return_when=asyncio.FIRST_COMPLETED)
        for loser in rest:
            loser.cancel()
        return [racers.index(winner) for winner in done]


class Oracle(Interpreter):
    """Straight through, with nothing recorded and no time passing."""

    def __init__(self):
        super().__init__(self, [])
        self._counts = Counter()

    def is_first_try(self):
        return False

    def run(self, name, function, *args):
        self._counts[name] += 1
        try:
            return function(*args)
        except Fail:
            raise CallFailed(name, self._counts[name], "", "") from None

    def sleep(self, name, seconds):
        return None

    def wait(self, name, signal, timeout):
        return None if timeout else {"signal": signal, "payload": signal}

    def child(self, name, workflow, params):
        def echo():
            if params["fails"]:
                raise Fail
            return {"state": params}

        return self.run(name, echo)

    async def race(self, name, seconds):
        return [seconds.index(min(seconds))]
