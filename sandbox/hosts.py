"""Named stacks of hosts: containers that behave like VMs, on a network of their own."""

import re
import shutil
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from docker.models.containers import Container

from sandbox import images, inventory, network, registry, ssh, tunnel
from sandbox.common import CHECKOUT, STATE, SandboxError, locked, say, tail
from sandbox.engine import LABELS, client, selectors

STACK_LABEL = "lineage-sandbox.stack"
HOST_LABEL = "lineage-sandbox.host"
RELEASE_LABEL = "lineage-sandbox.release"
ADDRESS_LABEL = "lineage-sandbox.address"
HOST_KEY = "/etc/ssh/ssh_host_ed25519_key.pub"
BOOT_SECONDS = 120
SHUTDOWN_SECONDS = 150


@dataclass(frozen=True)
class Result:
    returncode: int
    stdout: str
    stderr: str


@dataclass(frozen=True)
class Host:
    stack: str
    name: str
    release: str
    address: str
    container: Container

    @property
    def login(self) -> ssh.Login:
        return ssh.Login(self.stack, self.address, str(self.container.id))

    def run(self, command: str | Sequence[str], *, check: bool = True) -> Result:
        """Run a command as root. A string goes to a shell, a list does not."""
        words = ["sh", "-c", command] if isinstance(command, str) else list(command)
        api = client().api
        execution = api.exec_create(str(self.container.id), words)["Id"]
        streams = api.exec_start(execution, demux=True)
        stdout, stderr = ((stream or b"").decode(errors="replace") for stream in streams)
        result = Result(api.exec_inspect(execution)["ExitCode"], stdout, stderr)
        if check and result.returncode:
            raise SandboxError(f"{command!r} exited with {result.returncode} on {self.name}:\n{tail(stdout + stderr)}")
        return result


def _checked(kind: str, name: str) -> str:
    if not re.fullmatch(r"[a-z0-9]([a-z0-9_-]{0,38}[a-z0-9])?", name):
        raise SandboxError(f"{name!r} cannot name a {kind}. Use up to 40 small letters and digits, with - or _ inside.")
    return name


def parse(specs: Iterable[str]) -> dict[str, str]:
    """Turn HOST[:RELEASE] words into the release of each host."""
    releases: dict[str, str] = {}
    for spec in specs:
        name, colon, release = spec.partition(":")
        if name in releases:
            raise SandboxError(f"The host {name} is named twice. Name it once.")
        releases[_checked("host", name)] = images.known_release(release if colon else "12")
    if not releases:
        raise SandboxError("A stack needs a host. Name one, as HOST or HOST:RELEASE.")
    return releases


def network_name(stack: str) -> str:
    return f"lineage-{CHECKOUT}-{stack}"


def _labels(stack: str) -> dict[str, str]:
    return {**LABELS, STACK_LABEL: _checked("stack", stack)}


def members(stack: str) -> dict[str, Host]:
    """The stack's hosts by name, running or not."""
    wanted = [*selectors(_labels(stack)), HOST_LABEL]
    found = [
        Host(stack, each.labels[HOST_LABEL], each.labels[RELEASE_LABEL], each.labels[ADDRESS_LABEL], each)
        for each in client().containers.list(all=True, filters={"label": wanted}, ignore_removed=True)
    ]
    return {host.name: host for host in sorted(found, key=lambda host: host.name)}


def get(stack: str, name: str) -> Host:
    hosts = members(stack)
    if name not in hosts:
        raise SandboxError(
            f"The stack {stack} has no host {name} (it has: {', '.join(hosts) or 'none'}). "
            f"Start it with: python -m sandbox up {stack} {name}"
        )
    return hosts[name]


def run(stack: str, name: str, command: str | Sequence[str], *, check: bool = True) -> Result:
    """Run a command as root in a host. A string goes to a shell, a list does not."""
    return get(stack, name).run(command, check=check)


def up(stack: str, specs: Iterable[str], image_of: Callable[[str], str] = images.host_image) -> Path:
    """Start the hosts that do not run yet, wait for SSH, and return the inventory. Other hosts of the stack stay."""
    labels, releases = _labels(stack), parse(specs)
    client()
    registry.in_use()
    with locked(f"stack-{stack}"), ThreadPoolExecutor(max_workers=16) as pool:
        existing = members(stack)
        for name, host in existing.items():
            if releases.get(name, host.release) != host.release:
                raise SandboxError(
                    f"{name} runs Debian {host.release}, not {releases[name]}. "
                    f"Remove its stack first: python -m sandbox down {stack}"
                )
        new = {name: release for name, release in releases.items() if name not in existing}
        variables = pool.submit(inventory.product_variables)
        host_images = dict(zip(new, pool.map(image_of, new.values()), strict=True))
        product_variables = variables.result()

        (STATE / stack).mkdir(mode=0o700, exist_ok=True)
        taken = {host.address for host in existing.values()}
        addresses = network.free_addresses(network.ensure(network_name(stack), labels), taken)
        if len(new) > len(addresses):
            raise SandboxError(f"The stack {stack} has room for {len(addresses)} more hosts. Start fewer.")
        for (name, release), address in zip(new.items(), addresses, strict=False):
            _create(stack, name, release, address, host_images[name])

        hosts = members(stack)
        public_key = ssh.public_key(stack)
        host_keys = pool.map(lambda host: _boot(host, public_key), hosts.values())
        ssh.known_hosts_file(stack).write_text("".join(host_keys))
        list(pool.map(_await_ssh, hosts.values()))
        inventory.write(stack, {name: host.login for name, host in hosts.items()}, product_variables)
    for host in hosts.values():
        say(f"{host.name} is up: Debian {host.release} at {host.address}")
    return inventory.path(stack)


def _create(stack: str, name: str, release: str, address: str, image: str) -> None:
    api, net = client().api, network_name(stack)
    # Enough for systemd and a nested engine, and unlike "privileged" it also works where root lacks a capability.
    config = api.create_host_config(
        cap_add=["SYS_ADMIN", "NET_ADMIN", "SYS_PTRACE"],
        security_opt=["seccomp=unconfined", "apparmor=unconfined", "label=disable"],
        cgroupns="private",
        tmpfs={"/run": "exec,mode=755", "/run/lock": "mode=1777"},
        shm_size="512m",
        network_mode=net,
    )
    # What the docker command makes of "--security-opt systempaths=unconfined".
    config.update(MaskedPaths=[], ReadonlyPaths=[])
    endpoint = api.create_endpoint_config(ipv4_address=address, aliases=[name])
    api.create_container(
        image,
        name=f"{net}.{name}",
        hostname=name,
        labels={**_labels(stack), HOST_LABEL: name, RELEASE_LABEL: release, ADDRESS_LABEL: address},
        # An overlay cannot be stacked on the container's own.
        volumes=["/var/lib/docker", "/var/lib/containerd"],
        host_config=config,
        networking_config={"EndpointsConfig": {net: endpoint}},
    )


def _check_alive(host: Host) -> None:
    host.container.reload()
    if host.container.status != "running":
        raise SandboxError(
            f"{host.name} stopped as it booted. Hosts need an engine that runs as root on Linux. Its output:\n"
            + tail(host.container.logs().decode(errors="replace"))
        )


def _boot(host: Host, public_key: str) -> str:
    """Start a host, let the stack's key in, and return the host's line of known_hosts."""
    host.container.start()
    deadline = time.monotonic() + BOOT_SECONDS
    script = f'printf "%s\\n" "$1" > /home/{ssh.USER}/.ssh/authorized_keys && cat {HOST_KEY}'
    while time.monotonic() < deadline:
        _check_alive(host)
        if host_key := host.run(["sh", "-c", script, "sh", public_key], check=False).stdout.strip():
            return f"{host.address} {host_key}\n"
        time.sleep(0.2)
    raise SandboxError(f"{host.name} made no SSH key in {BOOT_SECONDS} s. See: docker logs {host.container.name}")


def _await_ssh(host: Host) -> None:
    deadline = time.monotonic() + BOOT_SECONDS
    while problem := host.login.problem():
        _check_alive(host)
        if time.monotonic() > deadline:
            raise SandboxError(
                f"SSH on {host.name} did not answer in {BOOT_SECONDS} s: {problem}\n"
                "The engine must run on this machine, since Docker Desktop and remote engines hide containers' "
                f"addresses. If it does, see: docker exec {host.container.name} journalctl -u ssh"
            )
        time.sleep(0.2)


def restart(stack: str, name: str) -> None:
    """Shut a host down in order, boot it again, and wait for SSH."""
    host = get(stack, name)
    host.login.hang_up()
    host.container.restart(timeout=SHUTDOWN_SECONDS)
    _await_ssh(host)
    say(f"{name} has restarted")


def down(stack: str) -> None:
    """Remove a stack's hosts with their volumes, its network and its files. A missing stack is no error."""
    wanted = selectors(_labels(stack))
    with locked(f"stack-{stack}"), ThreadPoolExecutor(max_workers=16) as pool:
        tunnel.close(stack)
        hosts = members(stack).values()
        for host in hosts:
            host.login.hang_up()
        list(pool.map(lambda host: host.container.remove(force=True, v=True), hosts))
        for each in client().networks.list(filters={"label": wanted}, greedy=True):
            for guest in each.attrs["Containers"] or ():
                each.disconnect(guest, force=True)
            each.remove()
        shutil.rmtree(STATE / stack, ignore_errors=True)
