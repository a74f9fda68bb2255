"""An Airflow DAG in which Cosmos builds the schema marts."""

from pathlib import Path

from cosmos import DbtDag, ProfileConfig, ProjectConfig
from cosmos.profiles import PostgresUserPasswordProfileMapping

marts = DbtDag(
    dag_id="marts",
    schedule=None,
    project_config=ProjectConfig(Path(__file__).parent / "dbt/shop"),
    profile_config=ProfileConfig(
        profile_name="shop",
        target_name="marts",
        profile_mapping=PostgresUserPasswordProfileMapping(conn_id="shop", profile_args={"schema": "marts"}),
    ),
)
