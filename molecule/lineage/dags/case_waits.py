"""Tasks that are deferred or rescheduled."""

from datetime import timedelta
from pathlib import Path

from airflow.providers.common.compat.sdk import DAG, BaseOperator
from airflow.providers.standard.sensors.python import PythonSensor
from airflow.providers.standard.triggers.temporal import TimeDeltaTrigger


class Pause(BaseOperator):
    def __init__(self, seconds, limit=None, ends_in_trigger=False, **kwargs):
        super().__init__(**kwargs)
        self.seconds, self.limit, self.ends_in_trigger = seconds, limit, ends_in_trigger

    def execute(self, context):
        trigger = TimeDeltaTrigger(timedelta(seconds=self.seconds), end_from_trigger=self.ends_in_trigger)
        self.defer(trigger=trigger, method_name="resume", timeout=self.limit)

    def resume(self, context, event=None):
        pass


def is_third_poke():
    with Path("/tmp/pokes").open("a") as pokes:
        pokes.write(".")
        return pokes.tell() >= 3


with DAG("waits", schedule=None, max_active_tasks=2):
    # After a short wait, a busy scheduler may take the first process's exit for a crash: apache/airflow#71172.
    Pause(task_id="resumes", seconds=20)
    Pause(task_id="times_out", seconds=600, limit=timedelta(seconds=5))
    Pause(task_id="ends_in_trigger", seconds=5, ends_in_trigger=True)
    PythonSensor(
        task_id="third_poke",
        mode="reschedule",
        poke_interval=20,
        python_callable=is_third_poke,
    )
