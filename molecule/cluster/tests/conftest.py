import pytest

from stack import Airflow


@pytest.fixture(scope="module")
def airflow(stack):
    return Airflow(stack, "main")


@pytest.fixture(scope="module")
def ipv6(stack):
    return lambda host: f"fd5e:11a9::{stack.address(host).rpartition('.')[2]}"
