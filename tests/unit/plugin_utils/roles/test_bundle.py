"""A bundle is made by the real uv from a small index on disk, and then validated against inventories."""

import hashlib
import io
import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError
from ansible_collections.lineage.stack.plugins.module_utils.releases import bundle, bundle_layout, uv, wheel_folder

UV = Path(sys.executable).with_name("uv")
LINUX = "manylinux_2_17_x86_64"
WHEELS = {
    "app-1-py3-none-any.whl": ["fast", "old; python_version < '3.12'", "win; sys_platform == 'win32'"],
    **{f"fast-1-{tag}.whl": [] for tag in ("py3-none-any", f"cp311-cp311-{LINUX}", f"cp313-cp313-{LINUX}")},
    "fast-1-cp311-cp311-manylinux_2_17_aarch64.whl": [],
    **{f"{name}-py3-none-any.whl": [] for name in ("fast-2", "old-1", "win-1", "builder-1", "uv-0")},
}
LOCK = "app==1\nfast==1\nold==1; python_version < '3.12'\n"


def metadata(name, version, requirements=()):
    return f"Metadata-Version: 2.2\nName: {name}\nVersion: {version}\n" + "".join(
        f"Requires-Dist: {r}\n" for r in requirements
    )


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    root = tmp_path_factory.mktemp("index")
    for file, requirements in WHEELS.items():
        name, version = file.split("-")[:2]
        (root / name).mkdir(exist_ok=True)
        with zipfile.ZipFile(root / name / file, "w") as wheel:
            wheel.writestr(f"{name}-{version}.dist-info/METADATA", metadata(name, version, requirements))
    (root / "source").mkdir()
    with tarfile.open(root / "source/source-1.tar.gz", "w:gz") as tar:
        for file, text in {
            "PKG-INFO": metadata("source", 1, ["fast"]),
            "pyproject.toml": "build-system.requires = ['builder']",
        }.items():
            member = tarfile.TarInfo(f"source-1/{file}")
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    for project in root.iterdir():
        sums = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in project.iterdir()}
        (project / "index.html").write_text(
            "".join(f'<a href="{name}#sha256={sums[name]}">{name}</a>' for name in sums)
        )
    return root


@pytest.fixture
def make(index, tmp_path, monkeypatch):
    monkeypatch.setattr(uv, "install", lambda *_: UV)
    monkeypatch.setattr(uv, "wheel", lambda *_: ("uv-0-py3-none-any.whl", None))

    def make(packages=(), systems=("debian-12",), architecture="x86_64", check_mode=False):
        lines = [{"text": text, "name": text.split(">")[0], "where": "a test", "hashes": []} for text in packages]
        asked = {"requirements": lines, "constraints": [], "options": [], "logins": []}
        recipe = {"name": "app", "base": LOCK, "own": ["app"], "held": [], "fixed": [], "asked": asked}
        environment = {"recipe": recipe} if packages else {"requirements": LOCK}
        environments = {bundle_layout.key(environment): environment}
        network = {"UV_DEFAULT_INDEX": index.as_uri()}
        changed = bundle.make(tmp_path, environments, [], list(systems), architecture, network, check_mode)["changed"]
        return changed, {path.name.removesuffix("-py3-none-any.whl") for path in tmp_path.glob("wheels/*")}

    return make


def test_it_takes_what_fits_the_hosts_and_not_this_machine(make):
    assert make(check_mode=True) == (True, set())
    assert make(systems=["debian-13"]) == (True, {"uv-0", "app-1", f"fast-1-cp313-cp313-{LINUX}.whl"})
    arm = {"uv-0", "app-1", "old-1", "fast-1-cp311-cp311-manylinux_2_17_aarch64.whl"}
    assert make(architecture="aarch64") == (True, arm)
    assert make(architecture="aarch64") == (False, arm)


def test_extra_packages_keep_the_pins_and_a_source_brings_its_builder(make):
    assert make(["source"])[1] - make()[1] == {"source-1.tar.gz", "builder-1"}
    assert make(["fast>1"])[1] - make()[1] == {"fast-2"}
    with pytest.raises(TaskError, match=r"(?s)absent \(a test\).*If no host runs debian-12"):
        make(["absent"])


def test_a_damaged_file_is_fetched_again_and_a_strangers_stays(make, tmp_path):
    make()
    (tmp_path / "wheels/mine").touch()
    (tmp_path / "wheels/app-1-py3-none-any.whl").write_bytes(b"P")
    changed, files = make()
    assert changed
    assert "mine" in files
    assert zipfile.is_zipfile(tmp_path / "wheels/app-1-py3-none-any.whl")


def test_a_host_asks_for_wheels_only_when_it_lacks_one(tmp_path):
    for name in ("a.whl", "b.whl"):
        (tmp_path / name).write_text(name)
    subprocess.run(["tar", "-cf", "archive", "a.whl", "b.whl"], cwd=tmp_path, check=True)
    host, archive = tmp_path / "host", tmp_path / "archive"
    assert wheel_folder.fill(host, {"a.whl": 5}, None, check_mode=True)["changed"]
    assert wheel_folder.fill(host, {"a.whl": 5}, None, check_mode=False)["needs_archive"]
    assert wheel_folder.fill(host, {"a.whl": 5}, archive, check_mode=False)["changed"]
    assert wheel_folder.fill(host, {"a.whl": 5}, None, check_mode=False) == {"changed": False, "diff": {}}
    assert wheel_folder.fill(host, {"b.whl": 5}, archive, check_mode=False)["changed"]
    assert {path.name: path.read_text() for path in host.iterdir()} == {"b.whl": "b.whl"}


@pytest.fixture
def made(validate, tmp_path):
    """The variables of an inventory whose bundle has one file for each thing that bundle.yml was asked for."""
    variables = {"stack_bundle": str(tmp_path), "stack_package_index": "https://pypi.example.com/simple"}
    (order,) = validate(variables, "apart").view("bundle", "orders").values()
    assert order["network"] == {"UV_DEFAULT_INDEX": "https://pypi.example.com/simple"}
    (tmp_path / "wheels").mkdir()
    for name in ("images.tar", *(f"wheels/{key}.whl" for key in order["environments"])):
        (tmp_path / name).write_text("x")
    files = {"environments": {key: {f"{key}.whl": 1} for key in order["environments"]}, "archive": {"images.tar": 1}}
    (tmp_path / "bundle.json").write_text(json.dumps(order | files))
    return variables


def test_each_host_gets_its_own_part_and_no_index(accept, made, tmp_path):
    validated = accept(made, "apart")
    assert (
        validated.view("bundle", host="lineage")["files"].keys() < validated.view("bundle", host="one")["files"].keys()
    )
    assert validated.view("marquez", host="lineage")["archive"] == str(tmp_path / "images.tar")
    assert "example.com" not in str(validated.view("stack_host")["network"])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"airflow_packages": ["pandas"]}, "other versions or packages than the role airflow needs"),
        ({"airflow_version": "2.11.2"}, "other versions or packages than the role airflow needs"),
        ({"marquez_db_image": "postgres:17"}, "lacks the image postgres:17"),
        ({"stack_bundle": "dags"}, "prod/dags, which holds no bundle"),
    ],
)
def test_a_bundle_for_another_inventory_is_refused(validate, made, change, words):
    (fault,) = validate(made | change, "apart").faults
    assert words in fault
    assert "Run bundle.yml" in fault


def test_half_a_copy_is_refused(validate, made, tmp_path):
    (tmp_path / "images.tar").write_text("")
    (fault,) = validate(made, "apart").faults
    assert "images.tar is missing or cut short" in fault
    shutil.rmtree(tmp_path / "wheels")
    assert ".whl is missing or cut short" in validate(made, "apart").faults[0]


def test_a_bundle_for_another_processor_is_refused(accept, made, tmp_path):
    validated = accept(made)
    assert validated.view("bundle", "platform_problems", machine="x86_64") == []
    (problem,) = validated.view("bundle", "platform_problems", machine="aarch64")
    assert "made for x86_64, and this host is aarch64" in problem


@pytest.fixture
def save(tmp_path, monkeypatch):
    """Makes a bundle for aarch64 with an engine whose pull brings ``pulled``, and gives its docker save."""

    def save(api, pulled):
        commands = {}

        def docker(command, failure=None):
            commands[command[1]] = command
            if command[1] == "save":
                (tmp_path / bundle_layout.IMAGES).touch()
            shown = {"version": api, "image": pulled if "pull" in commands else "linux/amd64"}
            return subprocess.CompletedProcess(command, 0, shown.get(command[1], ""), "")

        monkeypatch.setattr(bundle, "run", docker)
        bundle.make(str(tmp_path), {}, ["postgres:16"], ["debian-12"], "aarch64", {}, check_mode=False)
        return " ".join(map(str, commands["save"]))

    return save


@pytest.mark.parametrize(("api", "named"), [("1.41", False), ("1.48", True)])
def test_the_hosts_platform_is_named_to_an_engine_that_can_choose(save, api, named):
    assert ("--platform linux/arm64" in save(api, "linux/arm64")) == named


def test_an_image_that_lacks_the_hosts_platform_is_not_saved(save):
    with pytest.raises(TaskError, match="postgres:16 for linux/arm64, and Docker has it for linux/amd64"):
        save("1.41", "linux/amd64")
