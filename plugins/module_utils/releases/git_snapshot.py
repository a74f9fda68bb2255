"""Exports one commit of a repository into a folder of its own."""

from __future__ import annotations

import re
import shlex
import shutil
import tempfile
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from ..host import files, paths, platform
from ..host.task import TaskError, locked, run
from . import dag_files, project

COMMIT = r"[0-9a-f]{40}|[0-9a-f]{64}"
# In a release of the code: the digest of the packages that its commit asks for.
PACKAGES_NOTE = ".packages/git"


def export(
    root: str,
    url: str,
    version: str,
    subdir: str,
    deploy_key: str | None,
    known_hosts: str | None,
    network: dict[str, str],
    check_mode: bool,
    replaces: str | None = None,
    layout: str = "auto",
    requirements: str | None = None,
) -> dict[str, Any]:
    folder = Path(root)
    if check_mode and not shutil.which("git"):
        return {"changed": True, "commit": version, **_unread(folder / "unknown", subdir)}
    if not check_mode:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    # The key and the URL's password are on the host only for this call, and in memory.
    with tempfile.TemporaryDirectory(dir="/run") as scratch:
        seen_hosts = (
            folder / "known_hosts" if not check_mode or (folder / "known_hosts").exists() else Path(scratch, "new")
        )
        url, env = _access(Path(scratch), url, deploy_key, known_hosts, seen_hosts)
        env |= network
        commit = version if re.fullmatch(COMMIT, version) else _resolve(url, version, env)
        changed = not (folder / commit).is_dir()
        if changed and not check_mode:
            with locked(folder):
                if not (folder / commit).is_dir():
                    with files.staged(folder / commit) as partial:
                        _fetch(partial, url, commit, env)
    if not (folder / commit).is_dir():
        return {"changed": changed, "commit": commit, **_unread(folder / commit, subdir)}
    found = _survey(folder / commit, version, subdir, layout, requirements)
    dags = Path(found["path"])
    emptied = replaces and not _dag_files(dags)
    if emptied and (live := list(filter(dag_files.is_users, _dag_files(Path(str(replaces)))))):
        raise TaskError(
            f"The repository has no Python file in {dags.relative_to(folder / commit)} at {version}, so every DAG "
            f"would go, with {len(live)} live files such as {live[0]}. Check airflow_dags.subdir and version. "
            "To allow it, add -e stack_allow=no_dags."
        )
    return {"changed": changed, "commit": commit, **found}


def _survey(repository: Path, version: str, subdir: str, layout: str, requirements: str | None) -> dict[str, Any]:
    """Where an export has its DAGs and its packages."""
    top = repository / subdir
    if not (top.is_dir() and _is_inside(top, repository)):
        raise TaskError(f"The repository has no folder {subdir} at {version}.")
    is_project, warnings = project.is_project(top, layout)
    found: dict[str, Any] = _unread(repository, subdir) | {"warnings": warnings}
    if is_project:
        for name in (*project.OWN_FOLDERS, ".dockerignore", project.REQUIREMENTS, project.SYSTEM_PACKAGES):
            if not _is_inside(top / name, top):
                raise TaskError(f"At {version}, {name} is a link that leaves the project. Commit what it leads to.")
        found |= {"project": str(top), "path": str(top / "dags"), "system_packages": project.system_packages(top)}
        if (top / project.REQUIREMENTS).is_file():
            found["requirements"] = str(top / project.REQUIREMENTS)
    if requirements:
        if not ((repository / requirements).is_file() and _is_inside(repository / requirements, repository)):
            raise TaskError(
                f"airflow_requirements is {requirements}, and the repository has no such file at {version}. "
                "Write its path from the repository's root, or an absolute path on the controller."
            )
        found["requirements"] = str(repository / requirements)
    digest = project.packages_digest(found["requirements"], found["system_packages"])
    return found | {"notes": {PACKAGES_NOTE: digest} if digest else {}}


def _unread(repository: Path, subdir: str) -> dict[str, Any]:
    """All that check mode can say of a commit that is not on the host."""
    places = {"repository": str(repository), "path": str(repository / subdir)}
    live = files.read(paths.AIRFLOW_CODE / PACKAGES_NOTE)
    notes = {PACKAGES_NOTE: live} if live else {}
    return {**places, "project": None, "requirements": None, "system_packages": [], "notes": notes, "warnings": []}


def _is_inside(path: Path, folder: Path) -> bool:
    return path.resolve().is_relative_to(folder.resolve())


def _dag_files(folder: Path) -> list[str]:
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.suffix in dag_files.SUFFIXES)


def _access(
    scratch: Path, url: str, key: str | None, known_hosts: str | None, seen: Path
) -> tuple[str, dict[str, str]]:
    ssh = ["ssh", "-oBatchMode=yes", "-oConnectTimeout=20"]
    if known_hosts:
        (scratch / "known_hosts").write_text(f"{known_hosts}\n")
        ssh += ["-oStrictHostKeyChecking=yes", f"-oUserKnownHostsFile={scratch / 'known_hosts'}"]
    else:
        ssh += ["-oStrictHostKeyChecking=accept-new", f"-oUserKnownHostsFile={seen}"]
    if key:
        (scratch / "key").touch(0o600)
        (scratch / "key").write_text(key.replace("\r\n", "\n").strip() + "\n")
        ssh += ["-oIdentitiesOnly=yes", "-i", str(scratch / "key")]
    env = {"GIT_SSH_COMMAND": shlex.join(ssh), "GIT_TERMINAL_PROMPT": "0", "GIT_SSL_CAINFO": platform.TRUST_STORE}
    parts = urlsplit(url)
    if parts.scheme in ("http", "https") and parts.username:
        # In the URL the login would show in the arguments of git's helper.
        (scratch / "login").write_text(
            f"username={unquote(parts.username)}\npassword={unquote(parts.password or '')}\n"
        )
        helper = f"!f() {{ cat {scratch / 'login'}; }}; f"
        env |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "credential.helper", "GIT_CONFIG_VALUE_0": helper}
        url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    return url, env


def _resolve(url: str, version: str, env: dict[str, str]) -> str:
    failure = f"Cannot read {url}. Check the URL, deploy_key and known_hosts."
    listing = run(["git", "ls-remote", "--", url], failure, env=env).stdout
    refs = {name: commit for commit, name in map(str.split, listing.splitlines())}
    for name in (f"refs/tags/{version}^{{}}", f"refs/tags/{version}", f"refs/heads/{version}", version):
        if name in refs:
            return refs[name]
    raise TaskError(f"{url} has no branch or tag {version}. A commit id must be written in full.")


def _fetch(partial: Path, url: str, commit: str, env: dict[str, str]) -> None:
    run(["git", "init", "--quiet", partial], "Cannot create a repository:")
    git: list[str | Path] = ["git", "-C", partial]
    if run([*git, "fetch", "--quiet", "--depth=1", "--", url, commit], env=env).returncode:
        # Some servers give out a commit only through a branch or a tag.
        run([*git, "fetch", "--quiet", "--", url, "+refs/*:refs/all/*"], f"Cannot fetch {url}.", env=env)
    run([*git, "checkout", "--quiet", "--detach", commit], f"{url} has no commit {commit}.", env=env)
    shutil.rmtree(partial / ".git")
