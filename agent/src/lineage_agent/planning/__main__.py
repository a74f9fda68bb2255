"""Compares the predictions of the live and the staged DAGs in the graph. A play and the follower run it."""

import os
from collections.abc import Iterator
from typing import Any

from lineage_agent.base.answer import serve
from lineage_agent.base.events import Json
from lineage_agent.errors import AgentError
from lineage_agent.graph.catalog import of_connection
from lineage_agent.graph.reader import Graph
from lineage_agent.graph.tags.declarations import Declarations, parse
from lineage_agent.graph.tags.tagging import Tagging
from lineage_agent.monitoring.monitor.lineage import graph_for
from lineage_agent.planning import doubts, edges, losses, sides, wording
from lineage_agent.planning.findings import Break, Plan
from lineage_agent.planning.model import Prediction
from lineage_agent.tracing.sql.model import load


def answer(live: Any, staged: Any, marquez: Json | None, **settings: Any) -> Json:
    """Without `marquez`, it is the one that this host's monitor reads."""
    os.environ.update((marquez or {}).get("proxy") or {})
    with graph_for(of_connection(marquez) if marquez else None) as graph:
        plan = make(graph, load(Prediction, live), load(Prediction, staged), **settings)
    return {"lines": wording.lines(plan), "markdown": wording.markdown(plan), "refused": plan.refused}


def make(
    graph: Graph, live: Prediction, staged: Prediction, aliases: list[Any], tags: Json, accepted: list[str], alone: bool
) -> Plan:
    if staged.errors:
        raise AgentError("; ".join(f"{name} does not import: {error}" for name, error in staged.errors.items()))
    notes = graph.update_if_possible()
    with graph.db.reading():
        change = sides.compare(graph, sides.Side(live, aliases), sides.Side(staged, aliases), alone)
        found = [*losses.breaks(change), *_violations(change, parse(**tags)), *doubts.breaks(change)]
        breaks = [one._replace(accepted=one.name in accepted) for one in found]
        analysed = sum(not one.doubt for one in change.staged.jobs.values())
        plan = Plan(list(edges.changed(change)), breaks, list(doubts.unanalysed(change)), analysed, list(notes))
    plan.notes += [f"The live {name} does not import, so its tasks are not compared." for name in live.errors]
    if unused := sorted(set(accepted) - {one.name for one in breaks}):
        plan.notes.append(f"No break has these names in lineage_plan_accept: {', '.join(unused)}.")
    return plan


def _violations(change: sides.Change, declared: Declarations) -> Iterator[Break]:
    """The new ones. One that only may be, and was certain before, is not new."""
    known = {one.key for one in Tagging(change.before, declared).violations()}
    # Such a job has lost a column, which is a break of its own. Its sources are unknown only because it cannot run.
    broken = {
        key
        for key, one in change.staged.jobs.items()
        if one.job.missing and key in change.live.jobs and change.live.jobs[key].job.code == one.job.code
    }
    for one in Tagging(change.after, declared).violations():
        if not one.carried.certain and broken.intersection(one.carried.jobs):
            continue
        if one.key not in known and (*one.key[:2], True) not in known:
            steps = filter(None, map(change.after.step, one.carried.jobs[:1]))
            yield Break(one.name, one.message, [f"{losses.named(change.after, step)} writes it" for step in steps])


if __name__ == "__main__":
    serve(answer)
