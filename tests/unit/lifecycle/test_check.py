import os
import socket
from types import SimpleNamespace

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.lifecycle import check as host_check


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
    monkeypatch.setattr(host_check, "STATE", tmp_path)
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
        (problem,) = host_check._ports([port])
        assert problem.startswith(f"Port {port['number']} is in use by ")
        assert problem.endswith("change airflow_port.")
        assert list(host_check._ports([port | {"unit": "*"}])) == []
    assert list(host_check._ports([port])) == []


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
    monkeypatch.setattr(host_check.systemd, "is_active", lambda unit: unit == "marquez.service")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = {"number": server.getsockname()[1], "variable": "marquez_port", "unit": "marquez.service"}
        assert len(list(host_check._ports([port]))) == problems
