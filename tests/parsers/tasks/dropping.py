"""Runs the examples' tasks, without Airflow's scheduler, in each database that the request names."""

import copy
import json
import os
from types import SimpleNamespace

from lineage_agent.airflow_admin import import_test
from lineage_agent.base.answer import serve


def main(connection, databases, dags):
    import_test.offer({}, {})
    bag, failed = import_test.dag_bag(), {}
    for database in databases:
        os.environ["AIRFLOW_CONN_SHOP_WAREHOUSE"] = json.dumps(connection | {"schema": database})
        failed[database], results = [], {}
        # As copies, since an operator keeps its hook.
        for task in (copy.copy(task) for name in dags for task in bag.dags[name].topological_sort()):
            instance = SimpleNamespace(dag_id=task.dag_id, task_id=task.task_id, run_id="drop")
            if task.task_id == "write_best":
                task.op_args = [results.get("find_best", [])]
            try:
                results[task.task_id] = task.execute({"ti": instance, "outlet_events": {}})
            except Exception:
                failed[database].append(f"{task.dag_id}.{task.task_id}")
    return failed


if __name__ == "__main__":
    serve(main)
