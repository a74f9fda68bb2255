"""One database under two images of Marquez, there and back, as an owner that is no superuser.

SANDBOX_MARQUEZ_FORK_IMAGE names the second. Without it the first stands for both, and the test adds what the fork's
migration does to backups: an extension, and an index that needs it.
"""

import os
from dataclasses import replace

import pytest

from lineage_agent.base.psql import Psql
from lineage_agent.upkeep import indexes
from lineage_agent.upkeep.backup.postgres import Database
from lineage_agent.upkeep.graph_rules.install import install
from sandbox.images import marquez_images

from .stack import Stack, wait_for

FORK = os.environ.get("SANDBOX_MARQUEZ_FORK_IMAGE")
TRIGRAMS = (
    "CREATE EXTENSION IF NOT EXISTS pg_trgm; CREATE INDEX jobs_name_trgm_idx ON jobs USING gin (name gin_trgm_ops)"
)


@pytest.fixture(scope="module")
def marquez():
    stack = Stack(marquez_images(), superuser=False)
    try:
        stack.start()
        yield stack
    finally:
        stack.remove()


def test_history_rules_and_backups_survive_the_way_there_and_back(marquez, pipeline, tmp_path):
    official, psql = marquez.images.marquez, Psql(marquez.psql)
    database = Database("marquez", "marquez", ["--username=marquez"], marquez.psql[:-2])
    assert marquez.sql("SELECT rolsuper FROM pg_roles WHERE rolname = current_user") == [(False,)]

    def start(image, restoring=None):
        marquez.marquez.kill()
        if restoring:
            database.replace(tmp_path / restoring)
        marquez.images = replace(marquez.images, marquez=image)
        marquez.marquez = marquez.launch()
        wait_for(lambda: marquez.health().ok, marquez.marquez)
        install(psql)

    def has_trigrams():
        return bool(marquez.sql("SELECT 1 FROM pg_indexes WHERE indexname = 'jobs_name_trgm_idx'"))

    def changes_its_sql(day, source):
        pipeline.send(pipeline.copy(day, source, "dst", code=source), pipeline.run(day + 1)[:1])
        assert (pipeline.edges(), pipeline.columns("dst")) == (f"{source} > dst", {f"{source}.a > dst.a"})

    install(psql)
    indexes.create(psql, indexes.FOR_RETENTION)
    changes_its_sql(0, "first")
    database.dump(tmp_path / "official")

    start(FORK or official)
    if not FORK:
        marquez.sql(TRIGRAMS)
    assert (pipeline.edges(), has_trigrams()) == ("first > dst", True)
    changes_its_sql(2, "second")
    database.dump(tmp_path / "fork")

    start(official)
    assert pipeline.edges() == "second > dst"
    changes_its_sql(4, "third")

    start(official, restoring="official")
    assert (pipeline.edges(), has_trigrams()) == ("first > dst", False)
    marquez.sql("DROP EXTENSION pg_trgm")  # as on a new host
    start(official, restoring="fork")
    assert (pipeline.edges(), has_trigrams()) == ("second > dst", True)
    start(FORK or official, restoring="fork")
    changes_its_sql(6, "fourth")
    assert b"lineage_stack: the rule" not in marquez.postgres.logs().replace(b"'lineage_stack: the rule", b"")
