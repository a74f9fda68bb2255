"""How to log in to a sandbox host, whatever the user's own SSH settings are."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

from sandbox import machine
from sandbox.common import STATE

USER = "deploy"
# A socket's path holds about 100 bytes, which a path inside the checkout may exceed.
CONTROL_FOLDER = Path("~/.ansible/cp")


def _program(name: str) -> str:
    return machine.require(name, "openssh-client")


def _quoted(path: Path) -> str:
    return '"' + str(path).replace("%", "%%") + '"'


def key_file(stack: str) -> Path:
    return STATE / stack / "id_ed25519"


def known_hosts_file(stack: str) -> Path:
    return STATE / stack / "known_hosts"


def public_key(stack: str) -> str:
    """The stack's public key, made on first use."""
    key, keygen = key_file(stack), _program("ssh-keygen")
    if not key.exists():
        subprocess.run([keygen, "-q", "-t", "ed25519", "-N", "", "-C", "sandbox", "-f", key], check=True)
    return key.with_suffix(".pub").read_text().strip()


@dataclass(frozen=True)
class Login:
    stack: str
    address: str
    container_id: str

    @property
    def options(self) -> list[str]:
        settings = (
            f"UserKnownHostsFile={_quoted(known_hosts_file(self.stack))}",
            "StrictHostKeyChecking=yes",
            "IdentitiesOnly=yes",
            "ServerAliveInterval=15",
        )
        return ["-F", "/dev/null", *(word for setting in settings for word in ("-o", setting))]

    @property
    def control_path(self) -> Path:
        """Named after the container, so that a new host at an old address gets no dead connection."""
        return CONTROL_FOLDER.expanduser() / self.container_id[:12]

    @property
    def sharing_options(self) -> list[str]:
        control_path = f"ControlPath={_quoted(self.control_path)}"
        return ["-o", "ControlMaster=auto", "-o", "ControlPersist=120s", "-o", control_path]

    def command(self, *options: str) -> list[str]:
        """An ssh command line, to which a remote command can be added."""
        identity = ["-o", f"IdentityFile={_quoted(key_file(self.stack))}", "-o", "BatchMode=yes"]
        return [_program("ssh"), *self.options, *identity, *options, f"{USER}@{self.address}"]

    def problem(self) -> str | None:
        """Why a login fails, if it does."""
        command = [*self.command("-o", "ConnectTimeout=5"), "true"]
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
        return (result.stderr.strip() or "ssh failed") if result.returncode else None

    def hang_up(self) -> None:
        """Close the connection that Ansible keeps open between plays."""
        if self.control_path.exists():
            command = self.command(*self.sharing_options, "-O", "exit")
            subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
