"""Whether Marquez's own pages have become slow.

To request a slow page would cost Marquez minutes, and go on after a timeout. So this reads the times that Marquez has
itself measured for its users' requests.
"""

import re
from pathlib import Path

from lineage_agent.base.state_file import StateFile
from lineage_agent.graph.catalog import Catalog
from lineage_agent.monitoring.checks.result import Result
from lineage_agent.monitoring.monitor.finding import outcome

NAME = "pages:marquez"
_SLOW_SECONDS = 10
_LIST = "the list of jobs"
_PAGES = {
    "JobResource_list": _LIST,
    "JobResource_getJob": "a job",
    "JobResource_listRuns": "a job's runs",
    "DatasetResource_list": "the list of datasets",
    "DatasetResource_getDataset": "a dataset",
    "DatasetResource_listVersions": "a dataset's versions",
    "OpenLineageResource_getLineage": "the graph",
    "ColumnLineageResource_getLineage": "the graph of columns",
}
_MEDIAN = re.compile(r'(?m)^marquez_api_(\w+)\{quantile="0\.5",?\} (\d[\d.E-]*)$')
_STARTED = re.compile(r"(?m)^process_start_time_seconds (\S+)$")
_ONLY_IN_THE_FORK = "SimpleSearchResource_simpleSearch"
_RETENTION = "Set or lower marquez_retention_days, since their time grows with Marquez's history."
_FORK = "The fork lists jobs much faster: set marquez_image to ilum/marquez:0.53.1."


def check(marquez: Catalog, state_dir: str) -> Result:
    text = marquez.metrics()
    medians = {timer: float(seconds) for timer, seconds in _MEDIAN.findall(text)}
    if not medians.keys() & _PAGES.keys():
        return outcome(NAME, True, "The pages' times are unknown, as Marquez's URL serves no /metrics.", "warning")
    measured = {page: round(medians[timer], 3) for timer, page in _PAGES.items() if medians.get(timer)}
    seconds = _with_earlier(StateFile(Path(state_dir, "pages.json")), _STARTED.findall(text), measured)
    slow = [f"{page} takes {time:.0f} s" for page, time in seconds.items() if time >= _SLOW_SECONDS]
    if not slow:
        message = "None of Marquez's pages was slow." if seconds else "Nobody has opened Marquez's pages yet."
        return outcome(NAME, True, message, "warning", slowest=max(seconds.values(), default=0))
    fork_helps = seconds.get(_LIST, 0) >= _SLOW_SECONDS and _ONLY_IN_THE_FORK not in medians
    message = f"Marquez's pages are slow: {', '.join(slow)}. {_RETENTION}" + f" {_FORK}" * fork_helps
    return outcome(NAME, False, message, "warning", slowest=max(seconds.values()))


def _with_earlier(state: StateFile, started: list[str], measured: dict[str, float]) -> dict[str, float]:
    """Marquez forgets a time within a day, and a page that users have given up on is no faster for that."""
    with state.locked():
        last = state.read() or {}
        seconds: dict[str, float] = (last["seconds"] if last.get("started") == started else {}) | measured
        state.write({"started": started, "seconds": seconds})
    return seconds
