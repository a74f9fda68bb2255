"""The SSH keys of a host, as far as backups use them: to encrypt copies, and to reach the peer."""

from __future__ import annotations

import base64
import os
import pwd
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..host import files, paths
from ..host.paths import under
from ..host.task import TaskError, run

_ENTRY = re.compile(
    r'(?:(?P<options>(?:[^\s"]|"(?:\\.|[^"\\])*")+)\s+)??(?P<type>ssh-(?:ed25519|rsa))\s+(?P<blob>\S+).*'
)
_LEAST_RSA_BYTES = 256  # age refuses less than 2048 bits


def survey(
    login_user: str | None, keeps: bool, sends: bool, needed_by: list[str], check_mode: bool, root: Path = paths.ROOT
) -> dict[str, Any]:
    names = dict.fromkeys([login_user or os.environ.get("SUDO_USER") or "root", "root"])
    accounts = [account for name in names for account in _accounts(name)]
    server = _server_settings()
    patterns = server.get("authorizedkeysfile", [".ssh/authorized_keys"])
    texts = [_text(root, _expanded(pattern, account)) for account in accounts for pattern in patterns]
    keys = usable("\n".join(texts))
    if needed_by and not keys:
        raise TaskError(
            f"{' and '.join(needed_by)} would send this host's secrets away, and there is no key to encrypt them with: "
            f"no plain ed25519 or RSA key logs in as {' or '.join(names)}. Set backup_recipients to a public key."
        )
    folder = under(root, paths.BACKUP_ACCESS)
    listed = {"path": str(folder / "login-keys"), "content": "".join(f"{key}\n" for key in keys), "mode": "0600"}
    result = files.reconcile([listed] if keeps else [], check_mode)
    if sends and not (folder / "key.pub").exists():
        result["changed"] = True
        if not check_mode:
            (folder / "key").unlink(missing_ok=True)
            run(["ssh-keygen", "-q", "-ted25519", "-N", "", "-C", "", "-f", folder / "key"], "Cannot make an SSH key:")
    homes = {account.pw_dir for account in [*accounts, *pwd.getpwall()]}
    servers = server.get("hostkey") or [f"/etc/ssh/ssh_host_{kind}_key" for kind in ("ed25519", "ecdsa", "rsa")]
    return result | {
        "login_keys": keys,
        "held_keys": sorted({key for home in homes for key in _held(under(root, home) / ".ssh")}),
        "host_keys": sorted({key for path in servers if (key := _public_half(under(root, path)))}),
        "ports": [int(port) for port in server.get("port", ["22"])],
        "own_key": files.read(folder / "key.pub").strip() or None,
        "linked": (folder / "peer.json").exists(),
        "receives": under(root, paths.BACKUP_AUTHORIZED_KEYS).exists(),
    }


def usable(authorized_keys: str) -> list[str]:
    """A key that is tied to a command is a program's, and an authority's opens nothing that it has signed."""
    found = []
    for line in authorized_keys.splitlines():
        entry = None if line.lstrip().startswith("#") else _ENTRY.fullmatch(line.strip())
        if not entry:
            continue
        options = re.sub(r'"(?:\\.|[^"\\])*"', "", entry["options"] or "").lower().split(",")
        with suppress(ValueError):
            kind, *numbers = _fields(base64.b64decode(entry["blob"], validate=True))
            sizes = [len(number) for number in numbers]
            sound = sizes == [32] if kind == b"ssh-ed25519" else len(sizes) == 2 and sizes[1] > _LEAST_RSA_BYTES
            if sound and kind.decode() == entry["type"] and not {"command=", "cert-authority"} & set(options):
                found.append(f"{entry['type']} {entry['blob']}")
    return sorted(set(found))


def _fields(data: bytes) -> Iterator[bytes]:
    while data:
        end = 4 + int.from_bytes(data[:4], "big")
        yield data[4:end]
        data = data[end:]


def _held(folder: Path) -> Iterator[str]:
    with suppress(OSError):  # root may not enter a home on NFS
        yield from filter(None, map(_public_half, folder.iterdir()))


def _public_half(path: Path) -> str | None:
    """OpenSSH's format has it in the clear, whatever the passphrase."""
    with suppress(OSError, ValueError, StopIteration):
        text = path.read_text() if path.is_file() and path.stat().st_size < 2**16 else ""
        if text.startswith("-----BEGIN OPENSSH PRIVATE KEY-----"):
            data = base64.b64decode(text.split("-----")[2]).removeprefix(b"openssh-key-v1\0")
            for _ in ("cipher", "kdf", "options"):
                data = data[4 + len(next(_fields(data))) :]
            blob = next(_fields(data[4:]))
            return f"{next(_fields(blob)).decode()} {base64.b64encode(blob).decode()}"
        if "PRIVATE KEY-----" in text:
            public = run(["ssh-keygen", "-y", "-P", "", "-f", path]).stdout or Path(f"{path}.pub").read_text()
            return " ".join(public.split()[:2])
    return None


def _accounts(name: str) -> Iterator[pwd.struct_passwd]:
    with suppress(KeyError):
        yield pwd.getpwnam(name)


def _server_settings() -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, *values in filter(None, map(str.split, run(["sshd", "-T"]).stdout.splitlines())):
        found.setdefault(name, []).extend(values)
    return found


def _expanded(pattern: str, account: pwd.struct_passwd) -> str:
    tokens = {"%h": account.pw_dir, "%u": account.pw_name, "%U": str(account.pw_uid), "%%": "%"}
    return str(Path(account.pw_dir, re.sub(r"%[huU%]", lambda token: tokens[token[0]], pattern)))


def _text(root: Path, path: Path | str) -> str:
    with suppress(OSError):
        return files.read(under(root, path))
    return ""
