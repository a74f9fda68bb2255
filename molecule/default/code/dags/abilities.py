"""Does what ordinary DAGs do, inside the units' sandbox."""

import json
import os
import subprocess
import tempfile
import urllib.request
from pathlib import Path

from airflow.sdk import Connection, Variable, dag, task
from company.operators import Quiet, Stamp

# Users read variables while their DAGs import, also before the first play has stored them.
ROWS = Variable.get("limits", deserialize_json=True)["rows"]


@dag(is_paused_upon_creation=False)
def abilities():
    @task
    def probe(**context):
        from airflow.configuration import conf

        with tempfile.TemporaryFile() as scratch:
            scratch.write(b"text")
        found = {
            "network": urllib.request.urlopen("http://127.0.0.1:8080/api/v2/monitor/health").status,
            "subprocess": subprocess.check_output(["jq", "-n", "1 + 1"], text=True).strip(),
            "environment": os.environ["AWKWARD"],
            "option": conf.get("api", "instance_name"),
            "secret_option": conf.get("company", "api_token"),
            "variable": Variable.get("greeting"),
            "password": Connection.get("warehouse").password,
            "rows": ROWS,
            "macro": context["macros"].company.shout("a"),
            "policy": context["task"].owner,
            "writable": [
                path for path in ("/srv", "/opt/airflow", "/etc/airflow", "/var/lib") if os.access(path, os.W_OK)
            ],
        }
        Path("/srv/dag data 100%/found.json").write_text(json.dumps(found))

    probe()
    Stamp(task_id="stamp")
    Quiet(task_id="quiet")


abilities()
