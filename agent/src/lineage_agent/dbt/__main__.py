"""`python -m lineage_agent.dbt dbt|dbt-ol ARGUMENTS` runs dbt, and then leaves its lineage for the Airflow task."""

import contextvars
import os
import sys
import threading
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from lineage_agent.airflow_lineage.patching import wrap
from lineage_agent.dbt import arguments, workspace
from lineage_agent.tracing import dbt_report

# For reading the catalog and tracing, after dbt's own work. The rest is for a query that is under way by then.
_SECONDS, _GRACE = 300, 30


def main(command: str, *given: str) -> int:
    words = arguments.without_wrappers(given) if command == "dbt-ol" else list(given)
    if command == "dbt-ol" and "send-events" in words[:2]:
        _say("There is nothing to send: each dbt command reports its own lineage.")
        return 0
    with ExitStack() as stack:
        folder = workspace.of_task()
        words = workspace.writable(words, folder, stack)
        tasks = _watch() if folder else []
        status = _run(words)
        if folder and tasks:
            _report(tasks[-1], folder, status)
        elif command == "dbt-ol" and not folder:
            _say("No lineage was sent: no Airflow task that reports lineage has passed its environment to dbt-ol.")
    return status


def _run(words: list[str]) -> int:
    from dbt.cli.main import cli

    sys.argv = ["dbt", *words]  # dbt reads it again
    try:
        cli(prog_name="dbt")
    except SystemExit as end:
        if not isinstance(end.code, int | None):
            raise
        return end.code or 0
    return 0


def _watch() -> list[Any]:
    """Gets dbt's task if it builds or tests. Unlike the artifacts, it has the rendered profile and the adapter."""
    tasks: list[Any] = []

    def run(original: Any, task: Any) -> Any:
        tasks.append(task)
        return original(task)

    try:
        import dbt.cli.main  # noqa: F401 (dbt's modules import each other, and must load in this order)
        from dbt.task.run import RunTask

        wrap(RunTask, "run", run)
    except Exception as error:
        _say(f"This dbt runs without lineage: {error!r}")
    return tasks


def _report(task: Any, folder: Path, status: int) -> None:
    jobs: list[dbt_report.Job] = []
    reports = [dbt_report.Report(jobs=jobs)]
    faults: list[str] = []

    def work() -> None:
        try:
            from lineage_agent.dbt.results import Results

            results = Results(task, _SECONDS)
            reports.append(dbt_report.Report(results.warehouse.namespace, results.code()))
            results.collect(jobs, faults)
        except BaseException as error:
            faults.append(f"dbt's results could not be read: {type(error).__name__}: {error}")

    # A thread can be left behind in a query that hangs.
    thread = threading.Thread(target=contextvars.copy_context().run, args=[work], daemon=True)
    thread.start()
    thread.join(_SECONDS + _GRACE)
    if hangs := thread.is_alive():
        faults.append(f"dbt's results were not read within {_SECONDS + _GRACE} s")
    try:
        from lineage_agent.dbt.secrets import masked

        report = masked(reports[-1]._replace(jobs=jobs.copy(), faults=faults.copy()), task.config)
        dbt_report.write(folder, report)
        for fault in report.faults:
            _say(f"The lineage is incomplete: {fault}")
    except Exception as error:
        _say(f"No lineage was sent: {type(error).__name__}: {error}")
    if hangs:
        sys.stdout.flush()
        os._exit(status)  # an adapter may wait for its connections at exit


def _say(text: str) -> None:
    print(f"lineage: {text}", file=sys.stderr, flush=True)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
