"""The monitor learns from Marquez how long its pages take."""

from lineage_agent.graph.catalog import Catalog
from lineage_agent.monitoring.monitor import pages


def test_the_time_of_a_page_that_was_opened_is_known(marquez, tmp_path, monkeypatch):
    marquez.read("/namespaces/demo/jobs", limit=1)
    reader = Catalog(marquez.api.removesuffix("/api/v1"))
    monkeypatch.setattr(pages, "_SLOW_SECONDS", 3600)
    assert pages.check(reader, str(tmp_path)).message == "None of Marquez's pages was slow."
    monkeypatch.setattr(pages, "_SLOW_SECONDS", 0)
    assert "the list of jobs takes" in pages.check(reader, str(tmp_path)).message
