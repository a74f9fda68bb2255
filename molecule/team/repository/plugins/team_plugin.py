from airflow.plugins_manager import AirflowPlugin


class TeamPlugin(AirflowPlugin):
    name = "team"
