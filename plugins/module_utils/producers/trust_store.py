"""A copy of the trust store that a JVM uses now, with more CAs in it."""

from __future__ import annotations

import os
import re
import shutil
import stat
import tempfile
from pathlib import Path

from ..host.task import TaskError
from .accounts import Account
from .additions import File, digest

OPTION = "-Djavax.net.ssl.trustStore"
NAME = "lineage-stack.truststore"
_CERTIFICATE = re.compile(r"(?s)-----BEGIN CERTIFICATE-----.+?-----END CERTIFICATE-----")


def java_home(given: str | None, variable: str) -> Path:
    java = Path(given, "bin/java") if given else Path(shutil.which("java") or "/usr/bin/java")
    home = java.resolve().parents[1]
    if not (home / "bin/keytool").is_file():
        raise TaskError(f"A private CA needs Java's keytool, which is not in {home}/bin. Set {variable}.java_home.")
    return home


def extended(java: Path, options: list[str], ca_certs: list[str], account: Account) -> File:
    """`options` are the JVM's own. A store that they name is copied with its type, password and permissions."""
    given = {name: value for name, _, value in (option.partition("=") for option in options)}
    usual = [java / "lib/security/jssecacerts", java / "lib/security/cacerts"]
    choices = [Path(given[OPTION])] if OPTION in given else usual
    base = next((path for path in choices if path.is_file()), None)
    if base is None:
        raise TaskError(f"The JVM's trust store {choices[-1]} is missing, so its CAs cannot be kept. Put it back.")
    original, found = base.read_bytes(), base.stat()
    certificates = list(dict.fromkeys(_CERTIFICATE.findall("".join(ca_certs))))
    password = given.get(f"{OPTION}Password", "changeit")

    def build() -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            store = Path(folder, "store")
            store.write_bytes(original)
            for path in (folder, store):
                os.chown(path, account.uid, account.gid)
            for number, certificate in enumerate(certificates):
                command = [f"{java}/bin/keytool", "-importcert", "-noprompt", "-alias", f"lineage-stack-{number}"]
                command += ["-keystore", str(store), "-storepass:env", "STORE_PASSWORD"]
                failure = f"Cannot add the CA to a copy of {base}. If it has a password, give it as {OPTION}Password."
                account.run(command, failure, {"STORE_PASSWORD": password}, stdin=f"{certificate}\n")
            return store.read_bytes()

    source = digest(original + "".join(certificates).encode())
    shown = f"(the CAs of {base}, and {len(certificates)} more)\n"
    return File(source, build, stat.S_IMODE(found.st_mode), (found.st_uid, found.st_gid), shown)
