"""Output and exit status of what the monitor's units run."""

import logging
from collections.abc import Callable

from lineage_agent.checks import Result, Status
from lineage_agent.commands._checks import show, worst
from lineage_agent.errors import AgentError

EXITS = "Exits with 0 if all is well, 1 if a check fails, 2 if a result is unknown, and 3 if the monitor fails."
_FAILED = 3
_CODES = {Status.OK: 0, Status.BREACH: 1, Status.UNKNOWN: 2}

log = logging.getLogger(__name__)


def conclude(work: Callable[[], tuple[list[Result], list[str]]], as_json: bool) -> int:
    """`work` gives results and failures. The units take 1 and 2 for success, so no crash may end with those."""
    logging.basicConfig(format="lineage-agent: %(message)s", level=logging.INFO)
    try:
        results, failures = work()
    except Exception as error:
        log.error("%s", error, exc_info=not isinstance(error, AgentError))
        return _FAILED
    if results:
        show(results, as_json)
    return _FAILED if failures else _CODES[worst(results)] if results else 0
