"""Reading /metrics as Prometheus would."""

from collections import Counter

from prometheus_client.parser import text_string_to_metric_families


def samples(text):
    """By `name` or `name:label`, without the prefix `foliot_`."""
    return Counter(
        {
            ":".join([sample.name.removeprefix("foliot_"), *sample.labels.values()]): sample.value
            for family in text_string_to_metric_families(text.decode())
            for sample in family.samples
        }
    )


def scrape(client):
    answer = client.using(None).get("/metrics")
    assert answer.status == 200, answer.body
    return samples(answer.body)


def counts(found, name):
    """Those of one series that are not zero, by label."""
    prefix = f"{name}:"
    return {key.removeprefix(prefix): n for key, n in found.items() if key.startswith(prefix) and n}
