"""A process with looping functions, which notes in a file all that they do and are told.

`did ID VALUE` is a call's work, whose value is new each time. `got ID VALUE` is the code after it.
"""

import asyncio
import os
import secrets
import sys
import threading

from werkzeug.serving import make_server

from foliot_sdk import Steps, current_call

ROUNDS = 6

steps = Steps()


def note(*words):
    with open(os.environ["NOTES"], "a") as notes:
        notes.write(" ".join(words) + "\n")


def work() -> list[str]:
    done = [current_call().id, secrets.token_hex(6)]
    note("did", *done)
    return done


def got(done):
    note("got", *done)
    return done


def one_by_one(task):
    results = []
    for number in range(ROUNDS):
        results.append(got(task.run("work", work)))
        if number % 3 == 1:
            task.sleep("pause", 0.01)
    task.child("child", "nap")
    return results


async def side_by_side(task):
    async def branch(name):
        results = [got(await task.run(name, work)) for _ in range(ROUNDS // 2)]
        await task.sleep(name, 0.01)
        return results

    left, right = await asyncio.gather(branch("left"), branch("right"))
    await task.child("child", "nap")
    return left + right


steps.step("plain")(one_by_one)
steps.step("pulled")(one_by_one)
steps.step("branched")(side_by_side)

if __name__ == "__main__":
    server = make_server("127.0.0.1", 0, steps.wsgi(), threaded=True, fd=int(sys.argv[1]))
    if "FOLIOT_TOKEN" in os.environ:
        threading.Thread(target=steps.worker(concurrency=4).run, daemon=True).start()
    print("ready", flush=True)
    server.serve_forever()
