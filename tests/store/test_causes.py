import importlib

from foliot.store.db.text import escape
from foliot.store.runs.causes import cause_of
from foliot.store.runs.records import Failure

MIGRATION = importlib.import_module("foliot_migrations.0018_previews")
CAUSES = [
    ["no stock of SKU-12", "no stock of SKU-9041b"],
    ["no price of SKU-12"],
    ["balance is -1,200.50", "balance is 3"],
    ["card of cus_NffrFeUfNV declined", "card of cus_9s6XKzkNRi declined"],
    ["card of cus_NffrFeUfNV expired"],
    [
        "child 0193e3a1-abcd-7def-beef-aaaabbbbcccc failed",
        "child 0193e3a1-1111-7222-8333-444455556666 failed",
    ],
    ["mail to ann@example.com bounced", "mail to b.b+2@mail.example.org bounced"],
    ["late since 2027-03-01T09:00:00.000Z", "late since 2027-11-21T19:10:00+01:00"],
    ["订单17缺货", "订单2048缺货"],
    ["订单17超时"],
    ["card_declined"],
    ["insufficient_authorization_level"],
    ["line 1\nhas \0 and \\", "line 22\nhas \0 and \\"],
    [""],
]


def cause(message):
    return cause_of(Failure("handler_error", message))


def test_messages_share_a_cause_if_only_numbers_and_ids_differ():
    found = [{cause(message) for message in messages} for messages in CAUSES]
    assert [len(each) for each in found] == [1] * len(CAUSES)
    assert len(set.union(*found)) == len(CAUSES)


def test_runs_that_failed_before_an_upgrade_get_the_same_cause():
    for message, *_ in CAUSES:
        assert MIGRATION.cause_of(escape(message)) == cause(message)


def test_the_upgrade_fills_in_failed_runs_and_retrying_steps(local, app):
    app.register({"a": None})
    for retryable in (False, True):
        app.start()
        local.fail("a", "no stock of SKU-12\n", retryable=retryable)
    [before] = app.get("/health").expect(200)["failures"]

    def forget_and_fill(tx):
        for table in ("run", "step"):
            tx._db.execute_sql(f"UPDATE {table} SET error_cause = NULL")
        MIGRATION.fill_causes(tx._db)

    local.store.write(forget_and_fill)
    assert app.get("/health").expect(200)["failures"] == [before]
