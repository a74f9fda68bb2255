import os
import time

import pytest

from sandbox import hosts


@pytest.fixture(scope="session")
def stack():
    """Two hosts, "a" and "b". SANDBOX_TEST_RELEASE=13 tries the newer Debian on "a"."""
    name = "selftest"
    hosts.down(name)
    try:
        hosts.up(name, [f"a:{os.environ.get('SANDBOX_TEST_RELEASE', '12')}", "b"])
        yield name
    finally:
        hosts.down(name)


@pytest.fixture(scope="session")
def eventually():
    def wait(condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline, "the condition never came true"
            time.sleep(0.2)

    return wait
