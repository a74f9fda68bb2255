"""The programs that emit lineage. The groups, the settings, the plays and the proof all follow this table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Producer:
    role: str
    group: str
    variable: str  # its lineage block in the inventory
    tag: str  # in site.yml
    title: str
    installed: bool = False  # by this collection; every other one is only attached to
    # A program that posts over HTTP keeps the port that it started with, so it has its own, this far above the relays'.
    port_offset: int | None = None


# In this order the relays get their ports, so a new producer goes last.
PRODUCERS = (
    Producer("airflow", "airflow", "airflow_lineage", "airflow", "Airflow", installed=True),
    Producer("airflow_existing", "airflow_existing", "airflow_lineage", "airflow_existing", "Airflow"),
    Producer("spark_lineage", "spark", "spark_lineage", "spark", "Spark", port_offset=100),
    Producer("trino_lineage", "trino_coordinator", "trino_lineage", "trino", "Trino", port_offset=200),
)
BY_ROLE = {producer.role: producer for producer in PRODUCERS}
# Each of these roles has the task files check, deploy, verify and remove, and "coverage" among its settings.
ATTACHED = tuple(producer for producer in PRODUCERS if not producer.installed)
