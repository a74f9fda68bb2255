"""What goes into dbt's environment, which is apart from Airflow's because their pins conflict."""

from functools import lru_cache

from ....module_utils.releases.recipe import Recipe
from ...inventory.hosts import Host
from ...inventory.requirements import Reader
from ...model import recipes
from .catalog import LOCKS


def wanted(host: Host) -> bool:
    return bool(host["airflow_dbt"]["packages"])


@lru_cache
def recipe(host: Host) -> Recipe | None:
    if not wanted(host):
        return None
    reader = Reader(host)
    for text in host["airflow_dbt"]["packages"]:
        reader.add(text, "airflow_dbt.packages")
    return recipes.shipped("dbt", LOCKS / "dbt.txt", reader.asked)


def has(host: Host, package: str) -> bool:
    found = recipe(host)
    return bool(found and any(line["name"] == package for line in found["asked"]["requirements"]))
