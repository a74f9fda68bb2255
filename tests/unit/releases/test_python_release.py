import re
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from ansible_collections.lineage.stack.plugins.module_utils.releases.python_release import constraints

ROOT = Path(__file__).parents[3]
LOCK = r"""# a comment==1
Flask_Login==0.6.3 \
    --hash=sha256:aa \
    --hash=sha256:bb
celery[redis]==5.6.0 --hash=sha256:cc
tzdata==2025.1 ; sys_platform == 'win32' \
    --hash=sha256:dd
zipp==3.0  # via something
"""
PINS = ["Flask_Login==0.6.3", "celery==5.6.0", "tzdata==2025.1 ; sys_platform == 'win32'", "zipp==3.0"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_pins_lose_their_hashes_and_extras(newline):
    assert constraints(LOCK.replace("\n", newline), []).splitlines() == PINS


@pytest.mark.parametrize(
    "package",
    ["flask-login==1", "FLASK.login >= 1", "flask-login[a]~=1.0", "flask-login (<1)", "flask-login @ file:///a"],
)
def test_a_users_version_frees_that_pin_alone(package):
    assert constraints(LOCK, [package]).splitlines() == PINS[1:]


@pytest.mark.parametrize("package", ["celery", "celery[sqs]", "celery; python_version > '3'", "celery-types==1"])
def test_a_package_without_a_version_keeps_its_pin(package):
    assert constraints(LOCK, [package]).splitlines() == PINS


@pytest.mark.parametrize("path", sorted(ROOT.glob("roles/*/files/locks/*.txt")), ids=lambda path: path.stem)
def test_no_pin_of_a_shipped_lock_is_lost(path):
    lock = path.read_text()
    names = [Requirement(line).name for line in constraints(lock, []).splitlines()]
    assert names == re.findall(r"^\w[\w.-]*", lock, re.MULTILINE)
