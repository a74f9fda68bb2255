"""SQL through a hook, inside a Python task."""

from airflow.providers.common.compat.sdk import DAG, task
from airflow.providers.postgres.hooks.postgres import PostgresHook

with DAG("hook", schedule=None):

    @task
    def load():
        PostgresHook("shop").run("INSERT INTO c_hook.dst2 (id, a, b) SELECT id, b, a FROM c_hook.src")

    load()
