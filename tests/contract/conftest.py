import json
from uuid import uuid4

import pytest

from lineage_agent.base.psql import Psql
from lineage_agent.upkeep.graph_rules.install import install
from sandbox.images import marquez_images

from .events import recorded
from .pipeline import Pipeline
from .stack import Stack

USED = pytest.StashKey[str]()


@pytest.fixture(scope="session")
def marquez(pytestconfig):
    images = marquez_images()
    kind = "the STAND-IN for Marquez" if images.standin else "a real Marquez"
    pytestconfig.stash[USED] = f"The contract suite ran against {kind} ({images.marquez}), on {images.postgres}."
    stack = Stack(images)
    try:
        stack.start()
        stack.store(*map(json.loads, recorded("airflow-events")))
        yield stack
    finally:
        stack.remove()


@pytest.fixture(scope="module")
def rules(marquez):
    """Our own Marquez. Without this fixture, a test has one that we did not install."""
    install(Psql(marquez.psql))
    yield
    marquez.sql("DROP SCHEMA lineage_stack CASCADE")
    assert b"lineage_stack: the rule" not in marquez.postgres.logs().replace(b"'lineage_stack: the rule", b"")


@pytest.fixture
def namespace(marquez):
    """A namespace for one test. Names built on it that would break the listing for later tests are mended."""
    name = f"test-{uuid4().hex[:8]}"
    yield name
    marquez.sql("UPDATE namespaces SET name = 'test-' || md5(name) WHERE name LIKE %s", f"{name}%?%")


@pytest.fixture
def pipeline(marquez, namespace):
    return Pipeline(marquez, namespace)


def pytest_terminal_summary(terminalreporter, config):
    if USED in config.stash:
        terminalreporter.write_line(config.stash[USED])
