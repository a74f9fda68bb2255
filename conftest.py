"""What every pytest run shares, molecule's too: the rule on skipped tests, and a PostgreSQL."""

import os
import shutil
import subprocess
import tempfile
import tomllib
from collections.abc import Generator, Iterator
from pathlib import Path
from uuid import uuid4

import pytest

SKIPS = ".ci/skips.toml"


def _fail_unlisted_skip(report: pytest.TestReport | pytest.CollectReport) -> None:
    if not (report.skipped and os.environ.get("STRICT_SKIPS")):
        return
    listed = tomllib.loads((Path(__file__).parent / SKIPS).read_text())
    names = (report.nodeid, report.nodeid.partition("[")[0], report.nodeid.partition("::")[0])
    if not any(listed.get(name) for name in names):
        # pytest does not count a failure that is still marked as expected.
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else vars(report).pop("wasxfail")
        report.outcome = "failed"
        report.longrepr = f"{report.nodeid} did not run ({reason}). Make it run, or list it in {SKIPS} with the reason."


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport() -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    _fail_unlisted_skip(report)
    return report


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    """.ci/stages.py repeats the failures at the end of its long output."""
    if report.failed and (path := os.environ.get("STAGE_FAILURES")):
        errors = [line for line in report.longreprtext.splitlines() if line.startswith("E ")]
        with open(path, "a") as file:
            print(report.nodeid, *(line[:200] for line in errors[:4]), sep="\n", file=file)


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report() -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
    report = yield
    _fail_unlisted_skip(report)
    return report


@pytest.fixture(scope="session")
def postgresql_programs() -> Path:
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    if initdb is None:
        pytest.skip("PostgreSQL's server is not installed")
    return initdb.parent


@pytest.fixture(scope="module")
def postgresql_socket(postgresql_programs: Path) -> Iterator[str]:
    """The socket folder of a private server. It refuses to run as root, and a socket's path must be short."""
    user = "nobody" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:

        def run(program: str, *arguments: str) -> None:
            command = [postgresql_programs / program, "-D", f"{folder}/data", *arguments]
            subprocess.run(command, user=user, cwd=folder, stdout=subprocess.DEVNULL, check=True)

        if user:
            shutil.chown(folder, user)
        run("initdb", "--no-sync", "--username=postgres", "--encoding=UTF8", "--no-locale")
        Path(folder, "data/pg_hba.conf").write_text("local all postgres trust\nlocal all all scram-sha-256\n")
        # A distant zone shows up code that depends on the server's.
        options = f"-F -k {folder} -c listen_addresses= -p 5432 -c timezone=Pacific/Auckland"
        run("pg_ctl", "start", "--log=log", "-o", options)
        try:
            yield folder
        finally:
            run("pg_ctl", "stop", "--mode=immediate")


@pytest.fixture
def own_graphs(monkeypatch: pytest.MonkeyPatch, tmp_path_factory: pytest.TempPathFactory) -> None:
    """The test reads and leaves no graph in this machine's own folders."""
    monkeypatch.setattr("lineage_agent.base.paths.GRAPHS", tmp_path_factory.getbasetemp() / f"graphs/{uuid4()}")
