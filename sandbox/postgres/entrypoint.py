#!/usr/bin/python3
"""Start PostgreSQL as its official image does: make a cluster in an empty folder, then become the server."""

import contextlib
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

POSTGRES_ID = 999
SOCKETS = Path("/var/run/postgresql")


def setting(name: str, default: str = "") -> str:
    value, file = os.environ.get(name), os.environ.get(f"{name}_FILE")
    if value and file:
        sys.exit(f"{name} and {name}_FILE are both set. Set one.")
    return Path(file).read_text().rstrip("\n") if file else value or default


def leave_root(data: Path) -> None:
    for path in (data, *data.rglob("*"), SOCKETS):
        if path.lstat().st_uid != POSTGRES_ID:
            os.chown(path, POSTGRES_ID, -1, follow_symlinks=False)
    os.setgroups([])
    os.setgid(POSTGRES_ID)
    os.setuid(POSTGRES_ID)


def create_cluster(data: Path, user: str, password: str, database: str, options: list[str]) -> None:
    if not password:
        sys.exit(f"{data} is empty and the superuser has no password. Set POSTGRES_PASSWORD or POSTGRES_PASSWORD_FILE.")
    with tempfile.NamedTemporaryFile("w") as file:
        print(password, file=file, flush=True)
        access = ["--auth-local=trust", "--auth-host=scram-sha-256"]
        extra = shlex.split(os.environ.get("POSTGRES_INITDB_ARGS", ""))
        subprocess.run(["initdb", f"--username={user}", f"--pwfile={file.name}", *access, *extra], check=True)
    with (data / "pg_hba.conf").open("a") as rules:
        rules.write("host all all all scram-sha-256\n")
    socket_only = shlex.join([*options, "-c", "listen_addresses=", "-p", "5432"])
    subprocess.run(["pg_ctl", "--wait", "--options", socket_only, "start"], check=True)
    if database != "postgres":
        subprocess.run(["createdb", f"--username={user}", "--", database], check=True)
    subprocess.run(["pg_ctl", "--wait", "--mode=fast", "stop"], check=True)


def main(command: list[str]) -> None:
    if not command or command[0].startswith("-"):
        command = ["postgres", *command]
    if command[0] == "postgres" and not {"--help", "-?", "--version", "-V", "--describe-config"} & set(command):
        data = Path(os.environ["PGDATA"])
        user, password = setting("POSTGRES_USER", "postgres"), setting("POSTGRES_PASSWORD")
        database = setting("POSTGRES_DB", user)
        data.mkdir(parents=True, exist_ok=True)
        with contextlib.suppress(PermissionError):
            data.chmod(0o700)
        if os.getuid() == 0:
            leave_root(data)
        if not (data / "PG_VERSION").exists():
            create_cluster(data, user, password, database, command[1:])
    os.execvp(command[0], command)


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"PostgreSQL cannot start: {error}")
