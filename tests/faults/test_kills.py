"""`kill -9` at random moments under load, with two servers on one database."""

import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

from tests.faults.storm import (
    assert_no_traceback,
    skip_the_silence,
    summary,
    under_load,
    wait_until_serving,
)
from tests.support.forms import short_form_on

VICTIMS = ["worker", "master", "worker", "both", "worker", "worker", "starting", "worker"]


class Node:
    """A server, and the service manager that starts it again."""

    def __init__(self, serve, shop, chance):
        self._serve, self._shop, self._chance = serve, shop, chance
        self.lives = [serve()]

    @property
    def server(self):
        return self.lives[-1]

    def suffer(self, victims):
        for victim in victims:
            self._kill(victim)
        wait_until_serving(self.server)

    def _kill(self, victim):
        server = self.server
        if victim == "starting":
            time.sleep(self._chance.uniform(0.1, 1))
            server.kill()
        else:
            wait_until_serving(server)
            [worker] = server.process.workers()
            master = server.process.pid
            with under_load(self._shop, server, self._chance):
                pid = {"worker": worker, "master": master, "both": -master}[victim]
                os.kill(pid, signal.SIGKILL)
        if victim != "worker":
            server.process.wait_for_exit()
            self.lives.append(self._serve())


@short_form_on("postgres")
def test_nothing_is_lost_or_done_twice(request, serve, database, shop, chance, is_long):
    kills = request.config.getoption("kills")
    victims = [VICTIMS[number % len(VICTIMS)] for number in range(kills)]
    chance.shuffle(victims)
    nodes = [Node(serve, shop, Random(chance.random())) for _ in range(2)]
    shop.open(nodes[0].server)

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(Node.suffer, nodes, [victims[::2], victims[1::2]]))
    if not is_long:
        skip_the_silence(database)

    runs = shop.reconcile(nodes[0].server)
    assert_no_traceback(*nodes[0].lives, *nodes[1].lives)
    print(f"{kills} kills: {summary(shop, runs)}")
