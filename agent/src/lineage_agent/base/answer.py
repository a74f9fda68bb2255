"""The agent's side of a call from an Ansible module: a JSON request in, and one marked line out."""

import json
import sys
from collections.abc import Callable
from typing import Any

from lineage_agent.errors import AgentError

MARK = "lineage-agent answer: "


def serve(work: Callable[..., dict[str, Any]]) -> None:
    request = json.load(sys.stdin)
    output = sys.stdout  # Airflow may replace it
    try:
        result = work(**request)
    except AgentError as error:
        result = {"error": str(error)}
    print(f"\n{MARK}{json.dumps(result)}", file=output, flush=True)
