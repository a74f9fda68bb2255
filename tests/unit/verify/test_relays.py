"""What relays add: the cause of a failed delivery, and backends that cannot be read back."""

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.verify import relay


def fail_delivery(stack, kind):
    stack.event_state = "waiting"
    stack.status.update(backlog=6, last_error={"kind": kind, "message": "no", "at": 0})


def test_only_a_backend_that_was_read_is_stored(stack):
    relays = stack.relays() + stack.relays("catalog", stored=False)
    assert stack.verify(relays=relays)["connections"] == {"marquez": "stored", "catalog": "accepted"}
    assert stack.verify(relays=relays, marquez=None)["connections"] == {"marquez": "accepted", "catalog": "accepted"}


def test_an_accepted_run_must_meet_expect_too(stack, fails_at):
    fails_at(stack.verify(relays=stack.relays(), marquez=None, expect={"outputs": []}), "datasets", "unexpected")


@pytest.mark.parametrize(
    ("kind", "words"),
    [("unreachable", "URL"), ("not_found", "URL"), ("tls", "CA"), ("unauthorized", "token"), ("redirect", "login")],
)
def test_a_failed_delivery_says_why(stack, fails_at, kind, words):
    fail_delivery(stack, kind)
    fails_at(stack.verify(relays=stack.relays()), "delivery", words, "https://backend")
    fails_at(stack.verify(relays=stack.relays(), marquez=None), "delivery", words)


def test_a_repeated_refusal_fails_fast(stack, fails_at):
    fail_delivery(stack, "unauthorized")
    stack.override["status"] = lambda: stack.status["last_error"].update(at=stack.clock.time)
    fails_at(stack.verify(relays=stack.relays(), lineage_timeout=100), "delivery", "token")
    assert stack.clock.time < 5


def test_an_old_refusal_is_waited_out(stack):
    fail_delivery(stack, "unauthorized")
    stack.event_state, stack.arrives_at = "delivered", 4
    assert stack.verify(relays=stack.relays())["proven"]


def test_a_backlog_is_waited_for_only_while_it_drains(stack, fails_at):
    stack.arrives_at, stack.status["backlog"] = 30, 5000
    fails_at(stack.verify(relays=stack.relays()), "relay", "5000")
    stack.override["status"] = lambda: stack.status.update(delivered=stack.clock.time)
    assert stack.verify(relays=stack.relays())["proven"]


def test_a_relay_that_is_down(stack, closed_url, fails_at):
    relays = [{"name": "marquez", "url": closed_url, "stored": True}]
    fails_at(stack.verify(relays=relays), "relay", "is down")
    fails_at(stack.verify(run_id="check-1", receipts=[stack.receipts("w2", relays)]), "relay", "on w2")


def test_an_event_that_was_set_aside(stack, fails_at):
    stack.event_state = "set_aside"
    fails_at(stack.verify(relays=stack.relays()), "relay", "refused with 422", "replay")


def test_only_drops_during_the_run_are_blamed(stack, fails_at):
    stack.events, stack.status["dropped"] = [], 3
    fails_at(stack.verify(relays=stack.relays()), "emission")
    stack.override["POST .*dagRuns"] = lambda: stack.status.update(dropped=9)
    fails_at(stack.verify(relays=stack.relays()), "relay", "dropped 6")


def test_delivered_to_another_backend(stack, fails_at):
    stack.override["/events/lineage"] = (200, {"events": [], "totalCount": 0})
    fails_at(stack.verify(relays=stack.relays()), "delivery", "same Marquez")


def test_a_run_that_a_late_start_reopened(stack, fails_at):
    stack.events.append(stack.events.pop(0))
    fails_at(stack.verify(relays=stack.relays()), "marquez", "RUNNING")


def test_receipts_of_several_hosts_add_up(stack, fails_at):
    events, receipts = stack.events, [{"skipped": True}]
    for host, job in {"s1": "orders", "w1": "orders.metrics", "w2": "orders.summary"}.items():
        stack.events = [event for event in events if event["job"]["name"] == job]
        receipts.append(stack.receipts(host))
    options = {"run_id": "check-1", "marquez": None, "task_hosts": {"metrics": "w1", "summary": "w2"}}
    assert stack.verify(receipts=receipts, **options)["connections"] == {"marquez": "accepted"}
    fails_at(stack.verify(receipts=receipts[:-1], **options), "worker", "w2")
    fail_delivery(stack, "tls")
    fails_at(stack.verify(receipts=[*receipts[:-1], stack.receipts("w2")], **options), "delivery", "on w2", "TLS")


def test_receipts_wait_for_delivery(stack):
    stack.arrives_at = 7
    assert {event["state"] for event in stack.receipts("w1")["relays"][0]["events"]} == {"delivered"}


def test_the_canarys_receipts_do_not_wait_for_a_backlog_that_drains(stack, monkeypatch):
    monkeypatch.setattr(relay, "CANARY", "orders")
    stack.status.update(backlog=5000, catching_up=True, last_error={"kind": "throttled", "message": "no", "at": 0})
    receipts = [stack.receipts("w1")]
    assert stack.clock.time < 5
    assert stack.verify(run_id="check-1", receipts=receipts, marquez=None)["proven"]
    stack.status["catching_up"] = False
    stack.receipts("w1")
    assert stack.clock.time > 10


def test_receipts_of_another_run_are_refused(stack, fails_at):
    fails_at(stack.verify(run_id="other", receipts=[stack.receipts("w1")]), "options", "check-1")


def test_a_host_that_gave_no_receipts(stack, fails_at):
    fails_at(stack.verify(run_id="check-1", receipts=[{"unreachable": True, "msg": "no route"}]), "relay", "no route")


def test_something_else_on_the_relays_port(stack, fails_at):
    stack.override["/relay/status"] = (404, {})
    fails_at(stack.verify(relays=stack.relays()), "relay", "HTTP 404", "relays.url")
    assert not stack.asked("POST .*dagRuns")
