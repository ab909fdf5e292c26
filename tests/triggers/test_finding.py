"""Finding deliveries by event ID and across apps, and their replays."""

from urllib.parse import quote

import pytest

from tests.triggers.sending import mount, newest, write_file

PAID = {"dedup": {"id_from": "body.id"}, "filter": {"path": "body.type", "value": "paid"}}


@pytest.mark.parametrize(
    "event_id", ["evt_1", 12, 'é \0"', "x" * 3000], ids=lambda id: ascii(id)[:9]
)
def test_every_copy_of_an_event_is_found_by_its_id(app, event_id):
    send = mount(app, **PAID)
    for kind in ("other", "paid", "paid"):
        send({"id": event_id, "type": kind})
    send({"id": f"{event_id}0", "type": "paid"})
    query = f"/deliveries?limit=2&eventId={quote(str(event_id))}"
    entries = app.items(query)
    assert [entry["outcome"] for entry in entries] == ["deduplicated", "accepted", "ignored"]
    assert entries[0]["eventId"][:200] == str(event_id)[:200]
    assert app.items(f"{query}&outcome=accepted") == entries[1:2]
    assert app.items(f"{query}&workflow=other") == []


def test_one_list_has_every_app_in_reach(local, app):
    other = local.new_app("other")
    for owner in (app, other, app):
        mount(owner, **PAID)({"id": "e1", "type": "paid"})

    def apps(client, query=""):
        return [entry["appId"] for entry in client.items(f"/deliveries?limit=2{query}")]

    assert apps(local) == apps(local, "&eventId=e1") == ["shop", "other", "shop"]
    assert apps(local, "&outcome=accepted") == ["other", "shop"]
    assert apps(local.using(other.key)) == apps(local.using(other.key), "&eventId=e1") == ["other"]
    assert apps(local.using(other.key), f"&runId={newest(app)['runId']}") == []


def test_a_file_may_still_answer_at_the_address_of_that_list(with_files, tmp_path):
    local = with_files(write_file(tmp_path, "deliveries"))
    run_id = local.deliver("/deliveries", {}).expect(202)["run_id"]
    assert [entry["runId"] for entry in local.items("/deliveries")] == [run_id]


def test_a_delivery_knows_its_replays(app):
    mount(app, **PAID)({"id": "e1", "type": "settled"})
    path = f"/deliveries/{newest(app)['id']}"
    first = app.post(f"{path}/replay").expect(200)
    mount(app)
    second = app.post(f"{path}/replay").expect(200)
    entry = app.get(path).json
    assert entry["replays"] == [
        {name: replay[name] for name in ("id", "at", "outcome", "runId")}
        for replay in (second, first)
    ]
    assert app.items("/deliveries")[-1]["replays"] == entry["replays"]
    assert app.items(f"/deliveries?replayOf={entry['id']}") == [second, first]


def took_effect(app, *entries):
    return {app.get(f"/deliveries/{entry['id']}").json["eventTookEffect"] for entry in entries}


def test_every_entry_of_an_event_says_whether_any_took_effect(app):
    def replay(entry):
        return app.post(f"/deliveries/{entry['id']}/replay").expect(200)

    send = mount(app, **PAID)
    send({"id": "other", "type": "settled"})
    unrelated = newest(app)
    send({"id": "e1", "type": "settled"})
    first = newest(app)
    second = replay(first)
    third = replay(second)
    later = [replay(first) for _ in range(11)]  # More than an entry lists.
    assert took_effect(app, first, second, third, later[-1]) == {False}

    mount(app)
    accepted = replay(third)
    assert took_effect(app, first, second, third, later[-1], accepted) == {True}
    assert took_effect(app, unrelated) == {False}
    app.delete(f"/deliveries/{first['id']}").expect(204)
    assert took_effect(app, later[-1]) == {True}


def test_a_duplicate_is_of_an_event_that_took_effect(app):
    send = mount(app, **PAID)
    for _ in range(2):
        send({"id": "e1", "type": "paid"})
    assert (newest(app)["outcome"], took_effect(app, newest(app))) == ("deduplicated", {True})
