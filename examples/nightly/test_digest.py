import handler


def test_each_customer_gets_a_digest_on_their_own_monday_morning(foliot):
    foliot.load("digest.yaml", steps=handler.steps)
    handler.subscribe(foliot.client, "cus_0001", "Europe/Berlin")
    handler.subscribe(foliot.client, "cus_0002", "America/Lima")
    foliot.advance(days=7)
    assert [
        (run.json["scheduledAt"], run.steps["send_digest"].output) for run in foliot.runs()
    ] == [
        ("2030-01-07T07:00:00.000Z", "cus_0001: 31 Dec to 07 Jan"),
        ("2030-01-07T13:00:00.000Z", "cus_0002: 31 Dec to 07 Jan"),
    ]
    handler.unsubscribe(foliot.client, "cus_0001")
    foliot.advance(days=7)
    assert [run.params["customer"] for run in foliot.runs()[2:]] == ["cus_0002"]
