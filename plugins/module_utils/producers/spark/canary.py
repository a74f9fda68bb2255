"""Runs a tiny job with Spark's own launcher and the host's own defaults."""

from __future__ import annotations

import os
import re
import uuid
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...host import files
from ...host.task import locked, tail
from ...host.text import excerpt
from ...verify.clock import Deadline
from ...verify.errors import BrokenHop, Hop
from ..accounts import Account, group_id
from ..canary import Canary
from .installation import Spark
from .listener import PREFIX

# Marquez never forgets a name, so the job and its datasets always have the same ones.
NAME = "lineage_canary_spark"
FOLDER = Path("/var/lib/lineage-spark-canary")
_JOB = """
import sys
from pyspark.sql import SparkSession

spark = SparkSession.builder.getOrCreate()
orders = spark.read.schema("customer_id INT, amount INT").csv(f"file://{sys.argv[1]}/orders")
orders.selectExpr("customer_id", "amount * 2 AS total").write.csv(f"file://{sys.argv[1]}/totals")
spark.stop()
"""
# The job takes nothing from the cluster, and leaves nothing there.
_ALONE = {
    "spark.master": "local[1]",
    "spark.submit.deployMode": "client",
    "spark.driver.memory": "1g",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.dynamicAllocation.enabled": "false",
    "spark.eventLog.enabled": "false",
    "spark.sql.catalogImplementation": "in-memory",
    "spark.ui.enabled": "false",
    f"{PREFIX}appName": NAME,
}
_TIMED_OUT = (124, -9)
_TROUBLE = re.compile(r"(?m)^.*(?:(?:ERROR|WARN) .*(?:EventEmitter|OpenLineage)|OpenLineageClientException).*$")


def run(deadline: Deadline, place: Mapping[str, Any], group: str | None, java_home: str | None) -> Canary:
    spark = Spark.find(place)
    gid = group_id(group, "spark_lineage.group") if group else spark.account.gid
    run_id = str(uuid.uuid4())
    settings = _ALONE | {f"{PREFIX}applicationRunId": run_id}
    command = ["timeout", "--kill-after=10", f"{max(deadline.left, 1):.0f}", str(spark.home / "bin/spark-submit")]
    command += ["--name", NAME, *(word for pair in settings.items() for word in ("--conf", "=".join(pair)))]
    env = {
        "SPARK_HOME": str(spark.home),
        "SPARK_CONF_DIR": str(spark.conf),
        "SPARK_LOCAL_IP": "127.0.0.1",
        # A job of seconds never gains from the optimizing compiler, which would double its cost.
        "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1",
        **({"JAVA_HOME": java_home} if java_home else {}),
    }
    with locked(spark.home):
        _lay_out(spark.account)
        try:
            done = Account(spark.account.uid, gid).run([*command, FOLDER / "job.py", FOLDER], None, env, cwd=FOLDER)
        finally:
            files.remove(FOLDER)
    output = done.stdout + done.stderr
    if done.returncode in _TIMED_OUT:
        raise BrokenHop(Hop.TASK, f"The Spark job did not end in {deadline.seconds} s. Raise lineage_verify_timeout.")
    if done.returncode:
        lines = [line for line in output.splitlines() if not re.match(r"\s+at |.* INFO ", line)]
        raise BrokenHop(Hop.TASK, "The Spark job failed. Its output ends:\n" + tail("\n".join(lines), 15))
    advice = f"Run site.yml, and check that nothing after its lines in {spark.conf} changes the listener's settings."
    if trouble := _TROUBLE.findall(output):
        advice = f"Spark's log says: {excerpt(' '.join(dict.fromkeys(trouble[:2])), 600)}"
    return Canary(f"The Spark {spark.version} job {NAME}", run_id, advice, "orders", "totals", {"total": "amount"})


def _lay_out(account: Account) -> None:
    files.remove(FOLDER)
    (FOLDER / "orders").mkdir(parents=True)
    (FOLDER / "orders/orders.csv").write_text("1,20\n2,30\n")
    (FOLDER / "job.py").write_text(_JOB)
    os.chown(FOLDER, account.uid, account.gid)
