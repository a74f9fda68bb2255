"""In CI, a test skips only if it is listed."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
TESTS = """
import pytest

@pytest.fixture(scope="module")
def program(): pytest.skip("no program")

def test_runs(): pass
def test_in_fixture(program): pass
@pytest.mark.skipif(True, reason="marked")
def test_marked(): pass
@pytest.mark.xfail(reason="known")
def test_expected(): assert False
@pytest.mark.parametrize("case", "ab")
def test_case(case): pytest.skip("no case")
"""
FOLDER = "molecule/any/tests"
SKIPPING = {"test_in_fixture", "test_marked", "test_expected", "test_case[a]", "test_case[b]"}


@pytest.fixture
def run(tmp_path):
    """Runs pytest as molecule does: in the scenario's folder. Gives its status and what failed."""

    def run(listed, text=TESTS, strict="1"):
        for folder in (".ci", FOLDER):
            (tmp_path / folder).mkdir(parents=True)
        for name in ("conftest.py", "pyproject.toml"):
            shutil.copy(ROOT / name, tmp_path)
        (tmp_path / FOLDER / "test_it.py").write_text(text)
        lines = (f'"{FOLDER}/test_it.py{name}" = "{reason}"\n' for name, reason in listed.items())
        (tmp_path / ".ci/skips.toml").write_text("".join(lines))
        done = subprocess.run(
            [sys.executable, "-m", "pytest", tmp_path / FOLDER / "test_it.py"],
            cwd=(tmp_path / FOLDER).parent,
            env=os.environ | {"STRICT_SKIPS": strict, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"},
            capture_output=True,
            text=True,
        )
        return bool(done.returncode), set(re.findall(r"^\S+?([\w.\[\]]+) did not run", done.stdout, re.MULTILINE))

    return run


@pytest.mark.parametrize(
    ("listed", "failing"),
    [
        ({}, SKIPPING),
        ({"": "the whole file"}, set()),
        ({"": ""}, SKIPPING),
        ({"::test_case": "each case", "::test_marked": "why", "::test_in_fixture": "why"}, {"test_expected"}),
        ({"::test_case[a]": "one case", "::test_mark": "another test"}, SKIPPING - {"test_case[a]"}),
    ],
)
def test_only_a_skip_that_is_listed_with_a_reason_passes(run, listed, failing):
    assert run(listed) == (bool(failing), failing)


def test_a_module_that_skips_as_it_is_imported_fails(run):
    assert run({}, "import pytest\npytest.importorskip('no_such_module')") == (True, {"test_it.py"})


def test_outside_ci_any_test_may_skip(run):
    assert run({}, strict="") == (False, set())


def test_the_list_names_tests_that_exist():
    for name in tomllib.loads((ROOT / ".ci/skips.toml").read_text()):
        file, _, test = name.partition("[")[0].partition("::")
        assert f"def {test}" in (ROOT / file).read_text()
