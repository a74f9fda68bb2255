"""Starting, health, and an outage of the database."""

from .events import event
from .stack import path, wait_for


def test_healthy(marquez):
    answer = marquez.health()
    assert (answer.status_code, answer.json()["postgresql"]["healthy"]) == (200, True)


def test_only_the_standin_says_that_it_is_one(marquez):
    assert ("X-Marquez-Stand-In" in marquez.get("/namespaces/default").headers) == marquez.images.standin
    assert (b"stand-in" in marquez.marquez.logs()) == marquez.images.standin


def test_no_start_with_a_wrong_password(marquez):
    """So the start of every other test shows that the password in marquez.yml was substituted exactly."""
    container = marquez.launch(X="wrong")
    assert container.wait(timeout=120)["StatusCode"] == 1
    assert b"password authentication failed" in container.logs()


def test_database_outage(marquez, namespace):
    before, during = event(namespace), event(namespace)
    marquez.store(before)
    marquez.postgres.stop()
    try:
        answer = marquez.post(during)
        assert answer.status_code == 500
        assert answer.headers["Content-Type"].startswith("text/html")
        assert marquez.put_namespace(namespace, ownerName="probe").status_code == 500
        assert marquez.get(path("namespaces", namespace)).status_code == 500
        health = marquez.health()
        assert (health.status_code, health.json()["postgresql"]["healthy"]) == (500, False)

        second = marquez.launch()
        assert second.wait(timeout=120)["StatusCode"] == 1
        assert b"refused" in second.logs()
    finally:
        marquez.start_database()
        wait_for(lambda: marquez.health().ok, marquez.marquez)
    wait_for(lambda: marquez.post(during).status_code == 201, marquez.marquez)
    assert [marquez.run(sent)["state"] for sent in (before, during)] == ["COMPLETED", "COMPLETED"]
