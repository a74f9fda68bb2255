"""What ran, by Airflow's database. `lineage_agent.airflow_history` reads it, in Airflow's own Python."""

import json
import subprocess
from dataclasses import dataclass

from lineage_agent.base.events import Json
from lineage_agent.base.masking import mask_text
from lineage_agent.errors import AgentError

_SECONDS = 600


@dataclass(frozen=True, kw_only=True)
class Ended:
    """A try, or without `task` a DAG run. Times are seconds since 1970."""

    id: str
    dag: str
    dag_run: str
    state: str
    ends: list[str]  # the types of event that are right for that state
    started: float
    ended: float
    emits: bool  # by today's settings and code
    task: str | None = None
    map_index: int = -1
    try_number: int = 0
    operator: str | None = None
    host: str | None = None

    @property
    def job(self) -> str:
        return f"{self.dag}.{self.task}" if self.task else self.dag

    @property
    def label(self) -> str:
        index = f", map index {self.map_index}" if self.map_index >= 0 else ""
        return f"try {self.try_number}{index} in {self.dag_run}" if self.task else f"the DAG run {self.dag_run}"


def read(command: list[str], since: float) -> list[Ended]:
    question = json.dumps(["ended", [since]])
    try:
        done = subprocess.run(command, input=question, capture_output=True, text=True, cwd="/", timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise AgentError(f"Airflow's database gave no answer in {_SECONDS} s.") from None
    last_words = done.stderr.strip().rpartition("\n")[2]
    answer: Json = json.loads(done.stdout) if done.stdout else {"error": last_words}
    if "error" in answer:
        raise AgentError("Airflow's database cannot be read: " + mask_text(answer["error"].partition("\n")[0]))
    return [Ended(**item) for item in answer["value"]]
