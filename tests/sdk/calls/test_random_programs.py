"""However often a function is handed back, it does the same work and gives the same result."""

import asyncio
from random import Random

import pytest

from foliot_sdk import Client, Unreachable
from tests.sdk.calls.functions import STYLES
from tests.sdk.calls.programs import Interpreter, Oracle, new_program, signals_of


def break_some_requests(monkeypatch, chance):
    """The request to record is lost, or its reply is, or the reply says not to go on."""
    record = Client.record_calls

    def unreliable(client, *arguments):
        fault = chance.choice(["request", "reply", "stop", None, None])
        reply = None if fault == "request" else record(client, *arguments)
        if fault in ("request", "reply"):
            raise Unreachable("lost")
        return reply | {"proceed": False} if fault else reply

    monkeypatch.setattr(Client, "record_calls", unreliable)


@pytest.mark.parametrize("number", range(6))
def test_hand_backs_change_nothing(request, foliot, start_once, monkeypatch, number, fresh_seed):
    chance = Random(f"{fresh_seed or request.config.getoption('seed')} {number}")
    style = "async" if number % 3 else "plain"
    program, oracle = new_program(chance, has_branches=style == "async"), Oracle()
    expected = asyncio.run(oracle.block(program, 0))

    def check():
        effects, sends = [], []

        async def function(task):
            sends.append(Interpreter(task, effects))
            return await sends[-1].block(program, 0)

        keys = {
            "dispatch": chance.choice(["push", "pull"]),
            "signals": ["unused", *signals_of(program)],
        }
        run, step = start_once(STYLES[style](function), **keys)
        for _ in range(200):
            if run.status != "running":
                break
            for call in step.calls:
                waiting = call["waiting"] or {}
                if waiting.get("signals") and not waiting["until"]:
                    run.signal(waiting["signals"][0], waiting["signals"][0])
            foliot.advance(seconds=120)

        assert (step.status, step.output) == ("completed", expected), program
        assert sorted(effects) == sorted(oracle.effects), program
        for send in sends:
            assert send.seen == sends[-1].seen[: len(send.seen)], program

    check()
    break_some_requests(monkeypatch, chance)
    check()
    foliot.replay_each_call()
    check()
