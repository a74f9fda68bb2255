"""Plans a change of the DAGs. Airflow predicts the live and the staged code's lineage, and the agent compares."""

from __future__ import annotations

import json
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from ..host import agent
from ..host.masking import mask_text
from ..host.task import TaskError
from . import airflow, live_code

Json = dict[str, Any]
NO_CONTENT: Json = {"variables": {}, "connections": []}
_PREDICT, _COMPARE = "airflow_plan.__main__", "planning.__main__"


def check(
    release: str,
    code: str,
    environment: dict[str, str],
    content: Json,
    settings: Json,
    enforce: bool,
    check_mode: bool,
) -> Json:
    """With ``enforce``, a break that is not accepted fails, and so does a plan that cannot be made."""
    if check_mode:
        return {"changed": False, "lines": ["Check mode stages no code, so it has no plan. Run lineage.stack.plan."]}
    try:
        made = _make((release, code, environment, content), settings)
    except (TaskError, OSError) as error:
        reason = f"No lineage plan could be made. {mask_text(str(error))}"
        if enforce:
            raise TaskError(f"{reason}\nWhat was live stays live. lineage_plan=show deploys without a plan.") from None
        return {"changed": False, "lines": [], "warnings": [reason]}
    if not (enforce and made["refused"]):
        return {"changed": False, **made}
    names = json.dumps(list(dict.fromkeys(made["refused"])), ensure_ascii=False)
    message = (
        f"The change breaks lineage, and what was live stays live. Mend it, or add to lineage_plan_accept: {names}"
    )
    return {"changed": False, **made, "failed": True, "msg": message}


def _make(staged: tuple[str, str, dict[str, str], Json], settings: Json) -> Json:
    if not agent.is_ready(program=_COMPARE):
        raise TaskError("This host's agent is older than the plan. Run site.yml without tags.")
    moment = time.time()

    def predict(release: str, code: str, environment: dict[str, str], content: Json) -> Any:
        request = {**content, "aliases": settings["aliases"], "moved": airflow.moved(release, code), "moment": moment}
        return airflow.ask_candidate(_PREDICT, request, release, code, environment)["prediction"]

    live = (*live_code.current(), live_code.environment(), NO_CONTENT)
    with ThreadPoolExecutor() as pool:
        before, after = pool.map(lambda side: predict(*side), (live, staged))
    return agent.ask(_COMPARE, {**settings, "live": before, "staged": after})
