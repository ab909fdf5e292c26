"""One order, again and again, with a failure at each of its commits in turn."""

import itertools
import sqlite3

import psycopg
import pytest

from foliot.store.db.transaction import Transaction
from tests.faults.reconcile import discrepancies
from tests.faults.shop import Shop
from tests.faults.stepped import Stepped
from tests.support.databases import is_postgres

MOST_ROUNDS = 30
FEWEST_COMMITS = 10
SHORT_STRIDE = 3
NEVER = -1


def outage(database):
    if is_postgres(database):
        return psycopg.OperationalError("the connection was lost")
    error = sqlite3.OperationalError("disk I/O error")
    error.sqlite_errorcode = sqlite3.SQLITE_IOERR_FSYNC
    return error


class Tripwire:
    """Fails one commit that has something to store, before or after the database has it."""

    def __init__(self, monkeypatch, error, *, stored):
        self.countdown = NEVER
        self.has_tripped = False
        commit = Transaction.commit

        def commit_or_fail(tx):
            mark = tx.mark()
            self.countdown -= bool(mark.writes or mark.appended)
            if self.countdown == 0 and not self.has_tripped:
                self.has_tripped = True
                if stored:
                    commit(tx)
                raise error
            commit(tx)

        monkeypatch.setattr(Transaction, "commit", commit_or_fail)

    def set(self, commits):
        self.countdown, self.has_tripped = commits, False


@pytest.mark.parametrize("then", ["goes on", pytest.param("crashes", marks=pytest.mark.long)])
@pytest.mark.parametrize("stored", [False, True], ids=["before", "after"])
def test_a_failure_at_any_commit_changes_no_outcome(
    local, database, monkeypatch, chance, is_long, stored, then
):
    shop = Shop("https://handler.example/tasks")
    shop.open(local)
    process = Stepped(local, monkeypatch, shop.respond)
    tripwire = Tripwire(monkeypatch, outage(database), stored=stored)

    stride = 1 if is_long else SHORT_STRIDE
    for commits in itertools.count(chance.randint(1, stride), stride):
        tripwire.set(commits)
        shop.send(local)
        must_crash = then == "crashes"
        for _ in range(MOST_ROUNDS):
            if must_crash and tripwire.has_tripped:
                must_crash = False
                process.crash()
            if shop.catch_up(local):
                break
            process.tick()
        else:
            pytest.fail(f"a failure at commit {commits} left work undone: {shop.runs(local)[:2]}")
        if not tripwire.has_tripped:
            break

    tripwire.set(NEVER)
    assert commits > FEWEST_COMMITS
    assert discrepancies(shop.log, shop.runs(local)) == []
    print(f"{len(shop.log.acknowledged) - 1} commits failed in turn")
