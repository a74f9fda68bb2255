"""The sandbox's choices and refusals, none of which needs an engine."""

import os
import shlex
import socket
import subprocess
from ipaddress import IPv4Network
from pathlib import Path

import pytest

from sandbox import engine, hosts, images, inventory, machine, network, registry, ssh, tunnel
from sandbox.__main__ import main
from sandbox.common import SandboxError


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in list(os.environ):
        if name.startswith("SANDBOX_") or name.lower() == "https_proxy":
            monkeypatch.delenv(name)


def test_hosts_default_to_debian_12():
    assert hosts.parse(["web-1", "db:13"]) == {"web-1": "12", "db": "13"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["up", "..", "a"], "cannot name a stack"),
        (["down", "a/../.."], "cannot name a stack"),
        (["down", ""], "cannot name a stack"),
        (["up", "s", "A b"], "cannot name a host"),
        (["up", "s", "a:11"], "Use 12 or 13"),
        (["up", "s", "a:"], "Use 12 or 13"),
        (["up", "s", "a", "a:13"], "named twice"),
    ],
)
def test_bad_names_are_refused(words, message, capsys):
    assert main(words) == 1
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("SANDBOX_IMAGES", "offline", "registry, local or auto"),
        ("SANDBOX_REGISTRY", "https://mirror.example", "without a scheme: mirror.example"),
        ("SSL_CERT_FILE", "/missing.pem", "not a file"),
    ],
)
def test_bad_settings_are_refused(monkeypatch, name, value, message):
    monkeypatch.setenv("SANDBOX_IMAGES", "registry")
    monkeypatch.setenv(name, value)
    with pytest.raises(SandboxError, match=message):
        inventory.product_variables()


def test_hosts_pull_from_a_mirror_through_the_proxy(monkeypatch, tmp_path):
    (bundle := tmp_path / "ca.pem").touch()
    monkeypatch.setenv("SANDBOX_IMAGES", "registry")
    monkeypatch.setenv("SANDBOX_REGISTRY", "mirror.example/hub/")
    monkeypatch.setenv("SSL_CERT_FILE", str(bundle))
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.example:3128")
    assert inventory.product_variables() == {
        "marquez_image": "mirror.example/hub/marquezproject/marquez:0.51.1",
        "marquez_web_image": "mirror.example/hub/marquezproject/marquez-web:0.51.1",
        "marquez_db_image": "mirror.example/hub/library/postgres:16",
        "stack_ca_cert": str(bundle),
        "stack_proxy": "http://proxy.example:3128",
    }


@pytest.mark.parametrize(
    ("name", "value"),
    [("SANDBOX_REGISTRY", "localhost:5000"), ("SANDBOX_MARQUEZ_IMAGE", "mine"), ("SANDBOX_IMAGES", "local")],
)
def test_hosts_cannot_pull_what_only_this_machine_has(monkeypatch, name, value):
    monkeypatch.setenv("SANDBOX_IMAGES", "registry")
    assert images.hosts_can_pull()
    monkeypatch.setenv(name, value)
    assert not images.hosts_can_pull()


def test_images_are_local_by_default():
    assert not registry.in_use()


def test_an_images_hash_follows_its_inputs(tmp_path):
    (tmp_path / "Dockerfile").write_text("one")
    first = images.digest("base", folder=tmp_path)
    (tmp_path / "__pycache__").mkdir()
    (tmp_path / "__pycache__/a.pyc").touch()
    assert images.digest("base", folder=tmp_path) == first
    assert images.digest("other", folder=tmp_path) != first
    (tmp_path / "Dockerfile").write_text("two")
    assert images.digest("base", folder=tmp_path) != first


def test_routes_give_the_mtu_and_the_subnets_to_avoid(monkeypatch, tmp_path):
    (tmp_path / "route").write_text(
        "Iface Destination Gateway Flags RefCnt Use Metric Mask\n"
        "eth0 00000000 010200C0 0003 0 0 0 00000000\n"
        "vpn0 0000000A 00000000 0001 0 0 0 000000FF\n"
    )
    (tmp_path / "eth0").mkdir()
    (tmp_path / "eth0/mtu").write_text("1400\n")
    monkeypatch.setattr(machine, "ROUTES", tmp_path / "route")
    monkeypatch.setattr(machine, "INTERFACES", tmp_path)
    assert machine.uplink_mtu() == 1400
    assert network.free_subnets(machine.routed_networks())[0] == IPv4Network("198.18.0.0/24")


def test_a_taken_port_is_replaced():
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
        assert machine.free_port(port) != port
    assert machine.free_port(port) == port


def test_only_a_live_daemons_pid_file_stays(monkeypatch, tmp_path):
    live, reused, empty = (tmp_path / name for name in ("live", "reused", "empty"))
    live.write_text(str(os.getpid()))
    reused.write_text(str(os.getpid()))
    empty.touch()
    me = Path("/proc/self/comm").read_text().strip()
    monkeypatch.setattr(engine, "PID_FILES", {live: me, reused: "dockerd", empty: "containerd"})
    assert engine.drop_stale_pid_files() == {me}
    assert list(tmp_path.iterdir()) == [live]


def test_a_dead_docker_host_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")
    with pytest.raises(SandboxError, match=r"DOCKER_HOST=.*none\.sock"):
        engine.client.__wrapped__()


def test_a_failed_apt_update_does_not_stop_an_install(monkeypatch, tmp_path):
    apt = tmp_path / "apt-get"
    apt.write_text(f'#!/bin/sh\n[ "$3" = install ] || exit 100\n/bin/ln -s /bin/true "{tmp_path}/wanted"\n')
    apt.chmod(0o755)
    monkeypatch.setattr(machine, "search_path", lambda: str(tmp_path))
    monkeypatch.setattr(machine, "can_install", lambda: False)
    with pytest.raises(SandboxError, match="apt install its-package"):
        machine.require("wanted", "its-package")
    monkeypatch.setattr(machine, "can_install", lambda: True)
    assert machine.require("wanted", "its-package") == str(tmp_path / "wanted")


def test_a_reused_tunnel_pid_is_left_alone(monkeypatch, tmp_path):
    monkeypatch.setattr(tunnel, "STATE", tmp_path)
    (tmp_path / "s").mkdir()
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as other:
        (tmp_path / "s/tunnel.pid").write_text(str(other.pid))
        tunnel.close("s")
    assert other.returncode == 0
    assert not (tmp_path / "s/tunnel.pid").exists()


def test_ssh_options_survive_a_path_with_spaces(monkeypatch):
    monkeypatch.setattr(ssh, "STATE", Path("/my 100% checkout"))
    words = shlex.split(shlex.join(ssh.Login("s", "10.213.0.10", "f" * 64).options))
    assert 'UserKnownHostsFile="/my 100%% checkout/s/known_hosts"' in words
