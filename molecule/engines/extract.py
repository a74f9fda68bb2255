"""Runs on Airflow's host: executes SQL tasks in one process, and prints what PostgresExtractor says of each."""

import json
import sys
from contextlib import suppress
from datetime import UTC, datetime
from types import SimpleNamespace

from airflow import DAG
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from openlineage.client.serde import Serde

from lineage_agent.airflow_lineage.extractor import PostgresExtractor

answers = {}
for name, sql in json.loads(sys.argv[1]).items():
    task = SQLExecuteQueryOperator(task_id=name, conn_id="scratch", sql=sql, dag=DAG("extract", schedule=None))
    instance = SimpleNamespace(start_date=datetime.now(UTC))
    extractor = PostgresExtractor(task)
    start, finish = extractor.extract(), extractor.extract_on_failure
    with suppress(Exception):
        task.get_db_hook().run(sql)
        finish = extractor.extract_on_complete
    answers[name] = {"start": Serde.to_dict(start), "end": Serde.to_dict(finish(instance))}
print(json.dumps(answers))
