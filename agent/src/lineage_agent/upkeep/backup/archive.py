"""The archive's format: a tar file that starts with a manifest, perhaps encrypted with age."""

import hashlib
import json
import re
import shutil
import subprocess
import tarfile
from pathlib import Path
from typing import Any

from lineage_agent.base.files import publish
from lineage_agent.errors import AgentError

FORMAT = 1
MANIFEST = "manifest.json"
DUMP = "database.dump"
AUTHORITY = "authority.pem"
_MEMBER = re.compile(r"database\.dump|authority\.pem|secrets/\w[\w.-]*", re.ASCII)
_FACTS = {"component", "environment", "time", "database_time", "version", "pg_dump", "files"}
_AGE_HEADER = b"age-encryption.org/"


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_encrypted(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(len(_AGE_HEADER)) == _AGE_HEADER


def encrypt(plain: Path, recipients: list[str], path: Path) -> None:
    options = [f"--recipient={recipient}" for recipient in recipients]
    _age([*options, f"--output={path}", str(plain)], "Cannot encrypt the backup. Check backup_recipients.")
    path.chmod(0o600)


def pack(folder: Path, facts: dict[str, Any], recipients: list[str], path: Path) -> None:
    """``folder`` is private, on the file system of ``path``, and used up. The archive appears whole or not at all."""
    names = sorted(str(file.relative_to(folder)) for file in folder.rglob("*") if file.is_file())
    files = {name: checksum(folder / name) for name in names}
    (folder / MANIFEST).write_text(json.dumps({"format": FORMAT, **facts, "files": files}, indent=2) + "\n")
    packed = folder / "archive.tar"
    with tarfile.open(packed, "w") as tar:
        for name in (MANIFEST, *names):
            (folder / name).chmod(0o600)
            tar.add(folder / name, name)
            (folder / name).unlink()
    if recipients:
        plain, packed = packed, folder / "archive.age"
        encrypt(plain, recipients, packed)
    publish(packed, path)


def unpack(path: Path, folder: Path, identity: str | None = None, name: str | None = None) -> dict[str, Any]:
    """Fills the private ``folder``, and returns the manifest if all is as it says. ``name`` is for messages."""
    name = name or str(path)
    if not path.is_file():
        raise AgentError(f"{name} is not a file on this host.")
    encrypted = is_encrypted(path)
    plain = folder / "archive.tar"
    try:
        if encrypted:
            if not identity:
                raise AgentError(f"{name} is encrypted. Set restore_identity_file to the age or SSH key that opens it.")
            failure = (
                f"Cannot decrypt {name}: it is truncated or damaged, or restore_identity_file is another key. "
                "If the key has a passphrase, open the archive with age -d, and restore the result."
            )
            _age(["--decrypt", "--identity=-", f"--output={plain}", str(path)], failure, identity)
        return _extract(plain if encrypted else path, folder, name)
    except (tarfile.TarError, ValueError) as error:
        raise AgentError(f"{name} is truncated, damaged or no backup ({error}). Use another copy.") from None
    finally:
        plain.unlink(missing_ok=True)


def _extract(path: Path, folder: Path, name: str) -> dict[str, Any]:
    with tarfile.open(path, "r:") as tar:
        manifest = _manifest(tar, name)
        missing = dict(manifest["files"])
        while member := tar.next():
            source = tar.extractfile(member) if member.isfile() else None
            if source is None or member.name not in missing or not _MEMBER.fullmatch(member.name):
                raise ValueError(f"{member.name!r} does not belong in it")
            target = folder / member.name
            target.parent.mkdir(exist_ok=True)
            with target.open("wb") as file:
                shutil.copyfileobj(source, file)
            if checksum(target) != missing.pop(member.name):
                raise ValueError(f"the checksum of {member.name} differs")
    if missing or not (folder / DUMP).exists():
        raise ValueError(f"{next(iter(missing), DUMP)} is missing")
    if path.stat().st_size % tarfile.RECORDSIZE:
        raise ValueError("its end is missing")
    return manifest


def _manifest(tar: tarfile.TarFile, name: str) -> dict[str, Any]:
    first = tar.next()
    file = tar.extractfile(first) if first and first.name == MANIFEST and first.isfile() else None
    manifest = json.load(file) if file else None
    if not isinstance(manifest, dict) or "format" not in manifest:
        raise ValueError("it has no manifest")
    if manifest["format"] != FORMAT:
        raise AgentError(
            f"{name} has format {manifest['format']}, and this version of the collection reads format {FORMAT}. "
            "Restore it with the version that wrote it."
        )
    if not manifest.keys() >= _FACTS or not isinstance(manifest["files"], dict):
        raise ValueError("its manifest is incomplete")
    return manifest


def _age(arguments: list[str], failure: str, stdin: str = "") -> None:
    try:
        done = subprocess.run(["age", *arguments], input=stdin, capture_output=True, text=True, start_new_session=True)
    except FileNotFoundError:
        raise AgentError("age is not installed on this host. Run: apt install age") from None
    if done.returncode:
        # age quotes the line of an identity file that it cannot parse.
        reason = done.stderr.partition("\n")[0]
        raise AgentError(
            f"{failure}\n{'That file holds no age key.' if stdin and 'reading' in reason[:22] else reason}"
        )
