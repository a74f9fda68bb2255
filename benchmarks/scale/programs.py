"""The readers, each as a process of its own: python -m benchmarks.scale.programs NAME MONITOR_CONFIG

They do what the agent's commands do. Those take the graph's database only from a deployed host's settings.
"""

import logging
import sys
from datetime import UTC, datetime
from pathlib import Path

from lineage_agent.monitoring.monitor import lineage
from lineage_agent.monitoring.monitor.config import Config, load

# In one of the last DAGs, whose tables no other DAG reads.
_IMPACT_OF = "raw.facts_190_0"
_TAGGED = [{"name": "raw.*.customer_*", "tags": ["pii"]}]


def idle(_: Config) -> int:
    return 0


def update(config: Config) -> int:
    with lineage.graph(config) as graph:
        graph.update(since=0)
        with graph.db.reading():
            return graph.sizes()["runs"]


def build(config: Config) -> int:
    with lineage.graph(config) as graph:
        graph.db.discard()
    return update(config)


def monitor(config: Config) -> int:
    from lineage_agent.monitoring.monitor.rounds import Monitor

    results = {result.name: result for result in Monitor(config).pulse() + Monitor(config).health()}
    results.pop("pages:marquez", None)  # which rightly warns after the row jobs
    if failed := [result.message for result in results.values() if not result.ok]:
        sys.exit(" ".join(failed))
    return int(results["jobs"].values["total"])


def report(config: Config) -> int:
    from lineage_agent.graph.report.period import Period
    from lineage_agent.report import build

    with lineage.graph(config) as graph:
        return int(build(graph, Period(datetime.now(UTC), 7), 48, None, [])["jobs"])


def jobs(config: Config) -> int:
    with lineage.graph(config) as graph:
        graph.update()
        with graph.db.reading():
            return sum(job.latest is not None for job in graph.jobs())


def impact(config: Config) -> int:
    from lineage_agent.graph.questions import drawing
    from lineage_agent.graph.questions.answers import ask
    from lineage_agent.graph.questions.names import resolve
    from lineage_agent.graph.questions.view import View
    from lineage_agent.graph.tags.declarations import parse

    with lineage.graph(config) as graph:
        graph.update_if_possible()
        with graph.db.reading():
            view = View(graph.db)
            answer = ask(view, "impact", resolve(view, _IMPACT_OF), parse(_TAGGED, ()))
            drawing.tree(answer)
            return len(answer.hops) + len(answer.column_hops)


if __name__ == "__main__":
    logging.basicConfig(format="%(message)s")
    logging.getLogger("lineage_agent.graph").setLevel(logging.INFO)
    # Each prints how much it found, so that one which did too little gives no figure.
    print(globals()[sys.argv[1]](load(Path(sys.argv[2]))))
