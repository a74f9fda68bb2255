"""dbt-ol builds the schema finance. A run's conf can give the SQL of the column amount."""

from pathlib import Path

from airflow import DAG
from airflow.providers.standard.operators.bash import BashOperator

with DAG("finance", schedule=None, params={"amount": "amount"}):
    BashOperator(
        task_id="build",
        bash_command='dbt-ol build --vars "$VARS"',
        cwd=str(Path(__file__).parent / "dbt/shop"),
        append_env=True,
        env={
            "VARS": "{{ {'amount': params.amount} | tojson }}",
            "SHOP_PORT": "{{ conn.shop.port }}",
            "DBT_ENV_SECRET_PASSWORD": "{{ conn.shop.password }}",
        },
    )
