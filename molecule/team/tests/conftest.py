import pytest

from graph import Graph
from stack import Airflow, Stack


@pytest.fixture(scope="session")
def stack():
    return Stack("team")


@pytest.fixture(scope="session")
def airflow(stack):
    return Airflow(stack, "solo")


@pytest.fixture(scope="session")
def graph(stack):
    return Graph(stack, "solo", "team")


@pytest.fixture(scope="session", autouse=True)
def warehouse(stack):
    stack.write("solo", "/tmp/warehouse.sql", "SET ROLE shop;\n" + (stack.folder / "warehouse.sql").read_text())
    stack.run("solo", "cd / && runuser -u postgres -- psql -Xq -v ON_ERROR_STOP=1 -f /tmp/warehouse.sql shop")
