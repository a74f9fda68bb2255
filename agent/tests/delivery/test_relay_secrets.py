"""The relay's quick look at an event must never pass over what the rule would mask."""

import json

import pytest

from lineage_agent.base.events import parse
from lineage_agent.base.masking import mask_event
from lineage_agent.delivery.relay.secrets import mask, may_hold_secret

LEAKS = [
    {"DB_Password": "x"},
    {"conf": {"apiKey": "x"}},
    {"m": "amqp://etl:x@mq"},
    {"m": "https://x@git"},
    {"m": "https://store/a?sig=x"},
    {"m": "https://store/a?X-Amz-Signature=x"},
    {"m": "CREATE USER u IDENTIFIED BY 'x'"},
    {"m": "run --token x"},
    {"m": 'body {"client_secret": "x"}'},
    {"m": "Authorization: Bearer x"},
]
SPELLINGS = [("", ""), ("/", r"\/"), ("=", r"\u003d"), ("@", r"\u0040")]


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("facet", LEAKS)
def test_it_masks_what_the_rule_masks_however_often_it_is_seen(facet, spelling):
    data = {"run": {"facets": {"f": facet}}}
    for _ in range(2):
        event = parse(json.dumps(data).replace(*spelling).encode())
        mask(event)
        assert json.loads(event.body) == mask_event(data) != data


def test_ordinary_events_are_not_walked(airflow_events):
    assert not any(map(may_hold_secret, airflow_events))


def test_an_event_that_only_speaks_of_a_secret_keeps_its_bytes(event):
    body = event(inputs=[{"namespace": "n", "name": "password_resets"}], mean=float("nan"))
    mask(found := parse(body))
    assert found.body == body
