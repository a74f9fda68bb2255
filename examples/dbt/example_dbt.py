"""raw.customers, raw.orders and a seed → dbt's models in the schema marts"""

from pathlib import Path

from airflow import DAG
from airflow.providers.standard.operators.bash import BashOperator

with DAG(
    "example_dbt",
    description="Builds and tests the shop's dbt project.",
    schedule=None,
    max_active_runs=1,
    default_args={"owner": "analytics"},
    tags=["example", "domain:shop"],
):
    BashOperator(
        task_id="build",
        bash_command="dbt-ol build",
        cwd=str(Path(__file__).parent),
        append_env=True,
        env={
            "SHOP_HOST": "{{ conn.shop_warehouse.host }}",
            "SHOP_PORT": "{{ conn.shop_warehouse.port }}",
            "SHOP_DATABASE": "{{ conn.shop_warehouse.schema }}",
            "SHOP_USER": "{{ conn.shop_warehouse.login }}",
            "DBT_ENV_SECRET_SHOP_PASSWORD": "{{ conn.shop_warehouse.password }}",
            "PGSSLMODE": "{{ conn.shop_warehouse.extra_dejson.get('sslmode', 'prefer') }}",
            "PGSSLROOTCERT": "{{ conn.shop_warehouse.extra_dejson.get('sslrootcert', '') }}",
        },
    )
