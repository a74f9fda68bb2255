"""Two versions of some DAGs. Each case has a schema of its name, with the tables src and dst."""

import os

from airflow import DAG
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.providers.standard.operators.bash import BashOperator
from airflow.providers.standard.operators.python import PythonOperator

STAGED = os.environ["SIDE"] == "staged"
COPY = "INSERT INTO @.dst (id, total) SELECT id, total FROM @.src"
WITHOUT_TOTAL = "INSERT INTO @.dst (id) SELECT id FROM @.src"
MAKE = "DROP TABLE IF EXISTS @.{0}; CREATE TABLE @.{0} AS SELECT {1} FROM @.{2}"
SHRINKS = MAKE.format("dst", "id, total", "src"), MAKE.format("dst", "id", "src")
SUM = MAKE.format("sums", "sum(total) AS total", "dst")
COUNT = MAKE.format("sums", "count(id) AS total", "dst")


def case(name, conn_id="shop", **tasks):
    """A task is its SQL, or its live and its staged SQL. None leaves it out. A dot in `name` starts another DAG."""
    macros = {"write": lambda sql: PostgresHook("shop").run(sql, autocommit=True)}
    options = {"default_args": {"owner": "ops"}, "params": {"table": "src"}, "user_defined_macros": macros}
    with DAG(name.replace(".", "_"), schedule=None, **options) as dag:
        last = None
        for task_id, given in tasks.items():
            if sql := given if isinstance(given, str) else given[STAGED]:
                text = sql.replace("@", name.partition(".")[0])
                task = SQLExecuteQueryOperator(task_id=task_id, conn_id=conn_id, sql=text)
                last = last >> task if last else task
    globals()[dag.dag_id] = dag
    return dag


case("unwritten", load=(COPY, WITHOUT_TOTAL), sum=SUM, ids="SELECT id FROM @.dst", totals="SELECT total FROM @.dst")
case("rewritten", load=(COPY, "INSERT INTO @.dst (total, id) SELECT s.total + 0, s.id FROM @.src AS s"), sum=SUM)
case("together", load=SHRINKS, sum=(SUM, COUNT))
# These DAGs come before the one that they wait for.
case("chain.a", sum=MAKE.format("sums", "sum(total) AS total", "copy"))
case("chain.b", copy=MAKE.format("copy", "*", "dst"))
case("chain.c", load=SHRINKS)
case("grown", load=SHRINKS[::-1], sum=(None, SUM))
case(
    "unused",
    load=SHRINKS,
    ids=MAKE.format("ids", "id", "dst WHERE id IN (SELECT id FROM (SELECT id, total FROM @.dst) d)"),
)
case("earlier", first="SELECT total FROM @.dst", load=SHRINKS)
case("altered", migrate=(None, "ALTER TABLE @.dst DROP COLUMN total"), load=COPY)
case("dropped", migrate=(None, "DROP TABLE @.src"), load=COPY)
case("removed", load=(COPY, None))
case("renamed", load=(COPY, None), fill=(None, COPY))
case("outside", load=SHRINKS)
case("dated", load=MAKE.format("day_{{ ds_nodash }}", "id", "{{ params.table }}_{{ var.value.suffix }}"))
case("opaque", load=(COPY, "DO $$ BEGIN EXECUTE 'SELECT 1'; END $$"), sum=SUM)
case("pulled", load=(COPY, COPY + " WHERE id > {{ ti.xcom_pull() }}"), sum=SUM)
case("writing", load="SELECT {{ write('DELETE FROM @.src') }}")
case("away", conn_id="away", load=COPY)
with case("others"):
    PythonOperator(task_id="python", python_callable=print)
    BashOperator(task_id="piped", bash_command="dbt run | tee log")
    SQLExecuteQueryOperator.partial(task_id="mapped", conn_id="shop").expand(sql=["SELECT 1"])
