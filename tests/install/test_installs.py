"""The four installs hold the whole collection and nothing else, and work with no settings of ours."""

import json
import tarfile
import tomllib
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module

import pytest
import yaml

from installs import CURRENT, OLDEST, ROOT, WAYS, call, install, snapshot

CORES = dict(zip(WAYS, (OLDEST, CURRENT, CURRENT, OLDEST), strict=True))
SECRET = "left-in-the-checkout"
LITTER = (
    ".sandbox/default/id_ed25519",
    ".vault_pass",
    "vault-password.txt",
    "hosts.yml",
    "group_vars/all.yml",
    "inventories/mine/group_vars/all/secrets.yml",
    "bundle/images.tar",
    "roles/gateway/files/server.key",
    "playbooks/.env",
    "plugins/module_utils/__pycache__/task.cpython-311.pyc",
)
NEEDED = ("agent/requirements.txt", "agent/src/", "examples/", "meta/", "playbooks/", "plugins/", "roles/")
ALLOWED = {"agent", "docs", "examples", "library", "meta", "playbooks", "plugins", "roles"}
METADATA = {"CHANGELOG.md", "FILES.json", "LICENSE", "MANIFEST.json", "README.md", "galaxy.yml"}
INVENTORY = """
airflow: {hosts: {one: }}
marquez: {hosts: {one: }}
all: {vars: {ansible_host: one.invalid, ansible_python_interpreter: /usr/bin/python3, airflow_dags: {path: dags}}}
"""


def names(pattern):
    return sorted(f"lineage.stack.{path.stem}" for path in ROOT.glob(pattern) if path.stem != "__init__")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    folder = snapshot(tmp_path_factory.mktemp("source"))
    for name in LITTER:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(SECRET)
    return folder


@pytest.fixture(scope="module")
def trials(source, tmp_path_factory):
    """Each install and what its commands print. They run side by side, because they take most of the time."""
    folders = {way: tmp_path_factory.mktemp(way) for way in WAYS}
    with ThreadPoolExecutor() as pool:
        return {way: pool.submit(trial, way, source, folder) for way, folder in folders.items()}


def trial(way, source, folder):
    made = install(way, source, folder, CORES[way])
    (folder / "mine/dags").mkdir(parents=True)
    (folder / "mine/hosts.yml").write_text(INVENTORY)
    ssh = folder / "ssh"
    ssh.write_text(f'#!/bin/sh\necho "$@" >> {folder}/ssh.log\nexit 255\n')
    ssh.chmod(0o755)
    play = ("ansible-playbook", "-i", "mine/hosts.yml")
    output = {
        "validate": made.run(*play, "lineage.stack.validate"),
        # This inventory turns on the settings that read the collection's own files.
        "features": made.run("ansible-playbook", "-i", source / "molecule/engines/inventory", "lineage.stack.validate"),
        "syntax": made.run(*play, "--syntax-check", *names("playbooks/*.yml")),
        "unreached": made.run(*play, "lineage.stack.site", check=False, ANSIBLE_SSH_EXECUTABLE=str(ssh)),
        "docs": made.run("ansible-doc", "--metadata-dump", "lineage.stack", ANSIBLE_DEPRECATION_WARNINGS="0"),
    }
    made.run(*play, "lineage.stack.status", check=False, ANSIBLE_SSH_EXECUTABLE=str(ssh))
    return made, output


@pytest.fixture(params=WAYS)
def tried(request, trials):
    return trials[request.param].result()


def test_it_holds_every_file_that_a_play_needs(tried, source):
    made, _ = tried
    tracked = call("git", "ls-files", cwd=source).splitlines()
    needed = {name: name for name in tracked if name.startswith(NEEDED) and "/tests/" not in name}
    del needed["plugins/modules"]
    needed |= {name.replace("library", "plugins/modules", 1): name for name in tracked if name.startswith("library/")}
    assert [name for name in needed if not (made.collection / name).is_file()] == []
    for name, original in needed.items():
        installed, meant = made.collection / name, source / original
        assert installed.read_bytes() == meant.read_bytes(), name
        assert installed.stat().st_mode & 0o100 == meant.stat().st_mode & 0o100, name


def test_it_holds_no_secret_sandbox_or_test(tried):
    made, _ = tried
    assert {path.name for path in made.collection.iterdir()} <= ALLOWED | METADATA
    files = [path for path in made.collection.rglob("*") if path.is_file()]
    assert [path for path in files if SECRET.encode() in path.read_bytes()] == []
    assert [path for path in files if path.name.startswith(("test_", "conftest"))] == []


def test_the_source_distribution_holds_none_either(trials):
    made, _ = trials["wheel"].result()
    with tarfile.open(next(made.folder.glob("dist/*.tar.gz"))) as archive:
        found = {name.partition("/")[2] for name in archive.getnames()}
    assert not found.intersection(LITTER)
    assert {name.split("/")[0] for name in found} <= ALLOWED | METADATA | {".gitignore", "PKG-INFO", "pyproject.toml"}


def test_an_inventory_is_judged_and_every_playbook_parses(tried):
    _, output = tried
    assert "ok: [one]" in output["validate"]
    assert "ok: [solo]" in output["features"]
    assert output["syntax"].count("playbook: ") == len(names("playbooks/*.yml"))


def test_a_module_reaches_the_host_without_a_temporary_file(tried):
    made, output = tried
    assert "UNREACHABLE" in output["unreached"]
    commands = (made.folder / "ssh.log").read_text().splitlines()
    assert len(commands) >= 2  # from a play in playbooks/parts, and from one in playbooks
    assert all("sudo" in command and "python3" in command and "AnsiballZ" not in command for command in commands)


def test_ansible_doc_shows_every_module_filter_and_role(tried):
    _, output = tried
    shown = json.JSONDecoder().raw_decode(output["docs"], output["docs"].index("{\n"))[0]["all"]
    filters = [
        f"lineage.stack.{name}"
        for plugin in names("plugins/filter/*.py")
        for name in import_module(f"ansible_collections.{plugin.replace('stack.', 'stack.plugins.filter.', 1)}")
        .FilterModule()
        .filters()
    ]
    for kind, wanted in {"module": names("library/*.py"), "filter": filters}.items():
        assert [name for name in wanted if not shown[kind].get(name, {}).get("doc", {}).get("short_description")] == []
    # An entry point would cost every role that depends on _common one more task.
    for role in set(names("roles/*")) - {"lineage.stack._common"}:
        assert shown["role"][role]["entry_points"]["main"]["short_description"]


def test_the_two_packages_state_the_same_versions():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert project["version"] == yaml.safe_load((ROOT / "galaxy.yml").read_text())["version"]
    assert project["dependencies"] == [f"ansible-core>={OLDEST}"]
