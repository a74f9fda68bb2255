"""Real hosts on the real engine."""

import socket
import subprocess

import pytest
from docker.errors import NotFound

from sandbox import hosts, inventory, tunnel
from sandbox.common import STATE, SandboxError
from sandbox.engine import client


def test_a_host_boots_clean_and_bare(stack):
    a = hosts.get(stack, "a")
    assert a.run("systemctl is-system-running --wait", check=False).stdout == "running\n"
    assert a.run("cat /etc/debian_version").stdout.startswith(a.release)
    assert "No module named 'apt'" in a.run("python3 -c 'import apt'", check=False).stderr
    assert a.run("command -v docker", check=False).returncode


def test_hosts_have_identities_of_their_own(stack):
    for file in ("/etc/machine-id", hosts.HOST_KEY):
        assert hosts.run(stack, "a", ["cat", file]).stdout != hosts.run(stack, "b", ["cat", file]).stdout


def test_ansible_becomes_root_through_the_inventory(stack):
    command = ["ansible", "all", "-i", inventory.path(stack), "--become", "-a", "id -un"]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert result.stdout.splitlines().count("root") == 2, result.stdout + result.stderr


def test_a_sandboxed_unit_is_confined(stack):
    confined = "systemd-run --wait --pipe -p DynamicUser=yes -p PrivateDevices=yes -p LoadCredential=x:/etc/hostname"
    script = "'cat $CREDENTIALS_DIRECTORY/x; touch /var/probe'"
    result = hosts.run(stack, "a", f"{confined} sh -c {script}", check=False)
    assert result.stdout == "a\n"
    assert "Read-only file system" in result.stderr


def test_up_again_changes_nothing(stack):
    def snapshot():
        started = [host.container.attrs["State"]["StartedAt"] for host in hosts.members(stack).values()]
        return started, inventory.path(stack).read_text()

    before = snapshot()
    hosts.up(stack, ["b"])
    assert snapshot() == before


def test_refusals_name_the_way_out(stack):
    with pytest.raises(SandboxError, match=f"sandbox down {stack}"):
        hosts.up(stack, ["b:13"])
    with pytest.raises(SandboxError, match="it has: a, b"):
        hosts.restart(stack, "c")
    with pytest.raises(SandboxError, match="exited with 3 on a:\nwhy"):
        hosts.run(stack, "a", "echo why; exit 3")


def test_a_restart_is_an_orderly_reboot_at_the_same_address(stack):
    b = hosts.get(stack, "b")
    b.run(["systemd-run", "-p", "ExecStop=/bin/touch /var/stopped", "sleep", "infinity"])
    b.run("touch /run/volatile")
    hosts.restart(stack, "b")
    b.run("test -e /var/stopped && test ! -e /run/volatile")
    assert hosts.run(stack, "a", "getent ahostsv4 b").stdout.split()[0] == b.address


def test_a_tunnel_reaches_the_hosts_loopback_until_closed(stack):
    address = ("127.0.0.1", tunnel.start(hosts.get(stack, "a").login, [22])[22])
    with socket.create_connection(address, timeout=30) as connection:
        assert connection.recv(7) == b"SSH-2.0"
    tunnel.close(stack)
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(address)


def test_down_removes_one_stack_whole(stack):
    try:
        hosts.up("selftest-down", ["a"])
        volumes = [mount["Name"] for mount in hosts.get("selftest-down", "a").container.attrs["Mounts"]]
    finally:
        hosts.down("selftest-down")
    assert volumes
    assert not {volume.name for volume in client().volumes.list()} & set(volumes)
    with pytest.raises(NotFound):
        client().networks.get(hosts.network_name("selftest-down"))
    assert not (STATE / "selftest-down").exists()
    assert list(hosts.members(stack)) == ["a", "b"]
