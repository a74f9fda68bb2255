import os
import socket
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
import pythons

from ansible_collections.lineage.stack.plugins.module_utils.host import paths, platform, psql, systemd
from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle import check as host_check
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle import database_probe


@pytest.mark.parametrize(
    ("system", "python", "words"),
    [
        ("debian-12", (3, 11), []),
        ("debian-11", (3, 9), ["debian-11. The supported ones are Debian 12", "python3 is 3.9"]),
        ("debian-13", (), ["python3 is missing"]),
    ],
)
def test_an_unsupported_system_or_python_is_named(system, python, words):
    problems = [problem for problem in host_check._platform(system, python) if "systemd" not in problem]
    assert all(word in problem for word, problem in zip(words, problems, strict=True))


def test_a_host_belongs_to_one_environment(tmp_path, monkeypatch):
    monkeypatch.setattr(host_check.paths, "CLAIM", tmp_path / "environment")
    assert list(host_check._ownership("staging")) == []
    (tmp_path / "environment").write_text("production\n")
    assert list(host_check._ownership("production")) == []
    (problem,) = host_check._ownership("staging")
    assert "belongs to the environment production, and this inventory is staging" in problem


def test_too_little_memory_is_named():
    assert list(host_check.resources(1, {})) == []
    (problem,) = host_check.resources(10**9, {})
    assert "its services need 1000000000 MB" in problem


def test_folders_on_one_disk_add_up_and_an_installed_one_needs_only_working_room(tmp_path, monkeypatch):
    monkeypatch.setattr(host_check.shutil, "disk_usage", lambda path: SimpleNamespace(free=1000 * 2**20))
    needs = {str(tmp_path / "a/b"): 600, str(tmp_path / "c"): 600}
    (problem,) = host_check.resources(0, needs)
    assert "has 1000 MB free, and 1200 MB are needed" in problem
    (tmp_path / "c").mkdir()
    assert list(host_check.resources(0, needs)) == []


@pytest.mark.skipif(not os.path.exists("/proc/net/tcp"), reason="needs Linux")
def test_a_port_is_in_use_unless_our_own_unit_holds_it():
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = {"number": server.getsockname()[1], "variable": "airflow_port", "unit": "airflow-webserver.service"}
        (problem,) = host_check._ports([port], [])
        assert problem.startswith(f"Port {port['number']} is in use by ")
        assert problem.endswith("change airflow_port.")
        assert list(host_check._ports([port | {"unit": "*"}], [])) == []
    assert list(host_check._ports([port], [])) == []


def test_an_airflow_of_someone_else_needs_adoption(monkeypatch):
    monkeypatch.setattr(host_check.systemd, "unit_files", lambda patterns: ["airflow-scheduler.service"])
    (problem,) = host_check._airflow({"version": "3.3.2", "adopt": False}, (3, 13))
    assert "did not install (airflow-scheduler.service)" in problem
    assert list(host_check._airflow({"version": "3.3.2", "adopt": True}, (3, 13))) == []
    (problem,) = host_check._airflow({"version": "2.11.2", "adopt": True}, (3, 13))
    assert "does not run on Python 3.13" in problem


@pytest.mark.parametrize(("program", "problems"), [("docker-proxy", 0), ("dockerd", 0), ("nginx", 1)])
def test_a_containers_port_is_ours_with_and_without_dockers_proxy(monkeypatch, program, problems):
    monkeypatch.setattr(host_check, "_holders", lambda sockets: dict.fromkeys(sockets, (program, "docker.service")))
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = {"number": server.getsockname()[1], "variable": "marquez_port", "unit": "marquez.service"}
        assert len(list(host_check._ports([port], ["marquez.service"]))) == problems


@pytest.fixture
def check(tmp_path, monkeypatch):
    """The whole check of a Debian 13 whose systemd knows no unit."""

    def systemctl(command, failure=None):
        return subprocess.CompletedProcess(command, 0, "LoadState=not-found\n" if command[1] == "show" else "")

    monkeypatch.setattr(systemd, "run", systemctl)
    monkeypatch.setattr(paths, "CLAIM", tmp_path / "environment")
    monkeypatch.setattr(platform, "system", lambda: "debian-13")
    monkeypatch.setattr(host_check, "_platform", lambda system, python: ())
    database_probe.local_tables.cache_clear()
    return lambda database=None, probes=(): host_check.check("a", [], 0, {}, None, database, [], probes, None, False)


@pytest.mark.parametrize(("cluster", "major"), [(None, "17"), ("15", "15")])
def test_a_cluster_keeps_its_version_and_a_bare_host_gets_the_systems(check, monkeypatch, cluster, major):
    monkeypatch.setattr(platform, "postgresql_cluster", lambda: cluster)
    found = check()
    assert (found["postgresql"], found["docker"], found["containers"]) == (major, False, [])
    assert found["docker_packages"][:2] == ["docker.io", "docker-cli"]


def test_one_query_tells_whose_the_local_database_is_and_whether_it_is_filled(check, monkeypatch):
    answers = ["dag_run", "dag_run\nlineage_stack_state", ""]
    monkeypatch.setattr(platform, "postgresql_cluster", lambda: "17")
    monkeypatch.setattr(psql, "query", lambda sql, database: answers.pop(0))
    arguments = {"name": "airflow", "adopt": False}, [{"component": "airflow", "name": "airflow", "login": None}]
    with pytest.raises(TaskError, match="has tables that this collection did not create"):
        check(*arguments)
    for filled in (True, False):
        database_probe.local_tables.cache_clear()
        assert check(*arguments)["memory"]["filled"] == {"airflow": filled}


def test_a_python_that_is_too_old_gets_as_far_as_the_refusal():
    if not (python := pythons.find("3.9")):
        pytest.skip("needs Python 3.9, on PATH or in pyenv")
    # Ansible itself is not under test, and this version of it may not be there for that Python.
    script = """
import sys, types
sys.modules["ansible.module_utils.basic"] = types.SimpleNamespace(AnsibleModule=object)
from plugins.module_utils.lifecycle import check
check.platform.PYTHON = sys.executable
check.systemd.run = lambda *_: types.SimpleNamespace(stdout="")
check.check("a", [], 0, {}, {"version": "3.3.2", "adopt": False}, None, [], [], None, False)
"""
    done = subprocess.run([python, "-Bc", script], cwd=Path(__file__).parents[3], capture_output=True, text=True)
    assert "is 3.9. Python 3.11 or newer is needed." in done.stderr
