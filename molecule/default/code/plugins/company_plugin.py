from airflow.plugins_manager import AirflowPlugin


def shout(text):
    return text.upper()


class Company(AirflowPlugin):
    name = "company"
    macros = (shout,)
