"""The real uv resolves against a small index that this test serves, and installs the result."""

import base64
import hashlib
import io
import re
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import pytest
from werkzeug import Request, Response
from werkzeug.serving import make_server

from ansible_collections.lineage.stack.plugins.module_utils.host import paths
from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError
from ansible_collections.lineage.stack.plugins.module_utils.releases import (
    bundle,
    bundle_layout,
    lock_store,
    lock_text,
    python_release,
    repository_file,
    url_logins,
    uv,
)
from ansible_collections.lineage.stack.plugins.plugin_utils.inventory.hosts import Stack
from ansible_collections.lineage.stack.plugins.plugin_utils.inventory.requirements import Reader, Source
from ansible_collections.lineage.stack.plugins.plugin_utils.model import recipes

ROOT = Path(__file__).parents[3]
PYTHON = "{}.{}".format(*sys.version_info)
BASE = "app==1\norm==2\nprovider==1\nutil==1\n"
RELEASES = {
    "app-1": ["orm", "util"],
    "app-2": ["orm", "util"],
    **{f"{name}-{version}": [] for name in ("orm", "util", "provider", "plain") for version in (1, 2)},
    # Only their first releases go with the base lock's orm.
    "cloud-1": [],
    "cloud-8": ["orm<2"],
    "cloud-9": ["orm<2"],
    "wrapper-1": ["cloud"],
    "modern-1": ["orm>=2"],
    "capper-1": ["plain<2"],
    "future-1": [],
    "future-5": ["app>=2"],
    "eager-1": ["provider>=2"],
    "picky-1": ["util>=2; python_version >= '3.13'"],
}
LOGIN = "me:h1dden%2F"


def wheel(release, requirements):
    name, version = release.split("-")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        fields = ["Metadata-Version: 2.2", f"Name: {name}", f"Version: {version}"]
        fields += [f"Requires-Dist: {each}" for each in requirements]
        texts = {"METADATA": "\n".join(fields), "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true", "RECORD": ""}
        for file, text in texts.items():
            archive.writestr(zipfile.ZipInfo(f"{release}.dist-info/{file}"), text)
    return buffer.getvalue()


@pytest.fixture
def index():
    class Index:
        def __init__(self):
            self.releases = {"public": dict(RELEASES), "private": {"inhouse-1": [], "direct-1": []}}
            self.requests = 0

        def answer(self, request):
            self.requests += 1
            area, _, rest = request.path.strip("/").partition("/")
            if area == "constraints.txt":
                return Response("# pins\nplain==1\nprovider==2\n")
            login = f"Basic {base64.b64encode(b'me:h1dden/').decode()}"
            if area == "private" and request.headers.get("Authorization") != login:
                return Response(status=401)
            files = {f"{name}-py3-none-any.whl": wheel(name, needs) for name, needs in self.releases[area].items()}
            if rest in files:
                return Response(files[rest])
            links = [
                f'<a href="../{name}#sha256={hashlib.sha256(data).hexdigest()}">{name}</a>'
                for name, data in files.items()
                if name.startswith(f"{rest}-")
            ]
            return Response("".join(links), 200 if links else 404, content_type="text/html")

    found = Index()
    server = make_server("127.0.0.1", 0, Request.application(found.answer), threaded=True)
    found.address = f"127.0.0.1:{server.port}"
    found.network = {"UV_DEFAULT_INDEX": f"http://{found.address}/public", "no_proxy": "127.0.0.1"}
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield found
    server.shutdown()


@pytest.fixture
def host(index, tmp_path, monkeypatch):
    class Host:
        def recipe(self, text, lock=None):
            (tmp_path / "app.in").write_text("app==1\nprovider==1  # tested\n")
            (tmp_path / "app.txt").write_text(BASE)
            stack = Stack({}, lambda name: {})
            reader = Reader(stack.host("one"))
            reader.add_file(Source("/r.txt", lambda path: text, "/"), "a test")
            assert stack.faults() == []
            fixed = [recipes.limit("app", "==1", "app_version")]
            found = recipes.shipped("app", tmp_path / "app.txt", reader.asked, fixed, ["provider"])
            return recipes.on_lock(found, lock) if lock else found

        def resolve(self, text, python=PYTHON, others=(), lock=None, check_mode=False):
            given = {"app": self.recipe(text, lock)}
            result = lock_store.provide(given, python, others, None, True, [], index.network, check_mode)
            return result | {"lock": result["locks"]["app"], "versions": lock_text.versions(result["locks"]["app"])}

        def build(self, text):
            lock, logins = self.resolve(text)["lock"], self.recipe(text)["asked"]["logins"]
            root = str(paths.AIRFLOW / "releases")
            return Path(python_release.build(root, "1", lock, logins, [], [], index.network, False)["path"])

    monkeypatch.setattr(uv, "install", lambda *_: Path(sys.executable).with_name("uv"))
    monkeypatch.setattr(python_release, "PYTHON", sys.executable)
    monkeypatch.setattr(python_release.files, "sync", lambda path: None)
    for name in ("LOCKS", "AIRFLOW", "UV_CACHE"):
        monkeypatch.setattr(paths, name, tmp_path / name)
    return Host()


def pins(text):
    return dict(pin.split("-") for pin in text.split())


@pytest.mark.parametrize(
    ("text", "changes"),
    [
        ("plain", "plain-2"),
        ("util", ""),
        ("util>1", "util-2"),
        ("cloud", "cloud-9 orm-1"),
        ("wrapper", "wrapper-1 cloud-9 orm-1"),
        ("cloud==1", "cloud-1"),
        ("plain; sys_platform == 'win32'", ""),
    ],
)
def test_a_request_moves_what_it_must_and_gets_a_recent_release(host, text, changes):
    result = host.resolve(text)
    assert result["versions"] == lock_text.versions(BASE) | pins(changes)
    assert result["warnings"] == []
    assert all("--hash=sha256:" in entry for _, _, entry in lock_text.entries(result["lock"]))


def test_the_report_says_what_was_added_and_moved(host):
    assert host.resolve("wrapper")["report"][1:] == ["  added: cloud 9, wrapper 1", "  moved: orm 2 -> 1"]
    assert host.resolve("plain")["report"][1:] == [
        "  added: plain 2",
        "  moved: orm 1 -> 2",
        "  removed: cloud, wrapper",
    ]


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("plain\ncapper", "plain is 1, since the newest release, 2,"),
        ("future", "future is 1, since the newest release, 5,"),
        ("cloud>=1\nmodern", "cloud is 1, since the newest release, 9,"),
        ("wrapper[all]\nmodern", "cloud is 1, since the newest release, 9,"),
        ("provider==2", "provider is 2, as you asked. This collection is tested with 1"),
    ],
)
def test_an_older_or_untested_release_is_never_silent(host, text, warning):
    (given,) = host.resolve(text)["warnings"]
    assert warning in given


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("plain\ncloud==9\nmodern", ["cloud==9 (r.txt, line 2)", "modern (r.txt, line 3)"]),
        ("modern\nplain\ncloud", ["modern (r.txt, line 1)", "cloud (r.txt, line 3)"]),
        ("future==5", ["future==5 (r.txt, line 1)", "app==1 (app_version)"]),
        ("eager", ["eager (r.txt, line 1)", "provider==1 (what this collection is tested with)"]),
    ],
)
def test_a_conflict_names_the_two_requirements(host, text, named):
    with pytest.raises(TaskError) as refusal:
        host.resolve(text)
    assert re.findall(r"(?m)^  (\S+ \(.*\))$", str(refusal.value)) == named
    assert ("write cloud==1" in str(refusal.value)) == text.endswith("cloud")


def test_constraints_come_from_a_url(host, index):
    versions = host.resolve(f"-c http://{index.address}/constraints.txt\nplain")["versions"]
    assert versions == lock_text.versions(BASE) | pins("plain-1 provider-2")


def test_one_resolution_lasts_and_a_new_one_keeps_what_it_can(host, index, monkeypatch, tmp_path):
    assert host.resolve("plain", check_mode=True)["changed"]
    assert not paths.LOCKS.exists()
    first = host.resolve("plain")
    index.releases["public"]["plain-3"], index.requests = [], 0
    monkeypatch.setattr(paths, "UV_CACHE", tmp_path / "later")
    assert host.resolve("plain  # again") == first | {"changed": False, "report": []}
    assert index.requests == 0
    assert host.resolve("plain", python="3.12" if PYTHON != "3.12" else "3.13")["versions"]["plain"] == "2"
    assert host.resolve("plain\ncloud")["versions"]["plain"] == "2"
    assert host.resolve("plain>2")["versions"]["plain"] == "3"


def test_check_mode_fails_on_a_conflict_but_not_on_an_index_that_it_cannot_use_yet(host, index):
    with pytest.raises(TaskError, match="cannot be met"):
        host.resolve("eager", check_mode=True)
    text = f"-c http://{index.address}/private/constraints.txt"
    assert "Check mode cannot resolve" in host.resolve(text, check_mode=True)["report"][0]
    with pytest.raises(TaskError, match="401"):
        host.resolve(text)


def test_a_host_that_has_the_release_can_take_over(host, index, monkeypatch, tmp_path):
    lock = (host.build("plain") / "lock.txt").read_text()
    index.requests = 0
    monkeypatch.setattr(paths, "LOCKS", tmp_path / "another host")
    result = host.resolve("plain")
    assert (result["lock"], result["changed"], index.requests) == (lock, False, 0)


def test_the_lock_file_gives_each_python_the_very_lock_that_its_hosts_have(host, monkeypatch, tmp_path):
    own = {python: host.resolve("picky", python)["lock"] for python in ("3.11", "3.13")}
    assert [lock_text.versions(lock)["util"] for lock in own.values()] == ["1", "2"]
    file = host.resolve("picky", "3.11", ["3.12", "3.13"])["lock"].replace("\n", "\r\n") + "\r\n"
    monkeypatch.setattr(paths, "LOCKS", tmp_path / "another host")
    for python, lock in own.items():
        result = host.resolve("picky", python, lock=file)
        assert (result["lock"], result["changed"]) == (lock, False)
    assert host.resolve("picky\nplain", "3.11", lock=file)["versions"]["plain"] == "2"


def test_the_lock_file_leaves_out_a_python_that_has_no_solution(host):
    result = host.resolve("picky\nutil==1", "3.11", ["3.13"])
    assert lock_text.header(result["lock"])["python"] == "3.11"
    assert "leaves out Python 3.13" in result["warnings"][0]


def test_logins_reach_the_server_and_no_file_or_message(host, index):
    private = f"http://{LOGIN}@{index.address}/private"
    for text in (f"--extra-index-url {private}\ninhouse", f"direct @ {private}/direct-1-py3-none-any.whl"):
        release = host.build(text)
        assert len([*release.glob("lib/*/site-packages/[di]*-1.dist-info")]) == 1
    kept = [file for folder in (paths.LOCKS, paths.AIRFLOW) for file in folder.rglob("*") if file.is_file()]
    assert [file for file in kept if b"h1dden" in file.read_bytes()] == []
    with pytest.raises(TaskError) as refusal:
        host.resolve(f"absent @ {private}/absent-1-py3-none-any.whl?token=h1dden")
    assert "h1dden" not in str(refusal.value)


def test_a_bundle_has_the_lock_and_all_that_it_takes(host, index, monkeypatch, tmp_path):
    monkeypatch.setattr(uv, "wheel", lambda *_: ("uv-1-py3-none-any.whl", None))
    index.releases["public"]["uv-1"] = []
    recipe = host.recipe(f"-i http://{LOGIN}@{index.address}/private\ninhouse\ncloud")
    folder, systems = tmp_path / "bundle", ["debian-12", "debian-13"]
    made = bundle.make(str(folder), {"key": {"recipe": recipe}}, [], systems, "x86_64", index.network, False)
    assert "  moved: orm 2 -> 1" in made["report"]
    assert "h1dden" not in (folder / "bundle.json").read_text()
    lock, index.requests = bundle_layout.read(folder)["locks"]["key"]["3.11"], 0
    offline = {"UV_FIND_LINKS": f"{folder}/wheels", "UV_DEFAULT_INDEX": f"file://{folder}/wheels"}
    release = Path(python_release.build(f"{tmp_path}/releases", "1", lock, [], [], [], offline, False)["path"])
    installed = " ".join(path.stem for path in release.glob("lib/*/site-packages/*.dist-info"))
    assert (pins(installed), index.requests) == (pins("app-1 cloud-9 inhouse-1 orm-1 provider-1 util-1"), 0)


def test_git_finds_each_repositorys_login():
    env = url_logins.for_git([f"git+https://{LOGIN}@h/a.git@v1#subdirectory=s", "git+https://t0ken@h/b.git"])
    for repository, login in {"a": "username=me\npassword=h1dden/\n", "b": "username=t0ken\npassword=\n"}.items():
        request = f"url=https://h/{repository}.git\n"
        answer = subprocess.check_output(["git", "credential", "fill"], input=request, env=env, text=True)
        assert answer.endswith(login)


def test_the_users_hash_is_checked(host):
    assert host.build(f"plain==1 --hash=sha256:{hashlib.sha256(wheel('plain-1', [])).hexdigest()}").exists()
    with pytest.raises(TaskError, match="Hash mismatch"):
        host.build(f"plain==1 --hash=sha256:{'0' * 64}")


def test_a_file_outside_the_repository_is_not_read(tmp_path):
    (tmp_path / "repository").mkdir()
    for name in ("outside", "repository/inside"):
        (tmp_path / name).write_text("a")
    (tmp_path / "repository/link").symlink_to("../outside")
    found = [
        repository_file.read(f"{tmp_path}/repository/{name}", f"{tmp_path}/repository", False)["content"]
        for name in ("inside", "link", "../outside")
    ]
    assert found == ["YQ==", None, None]


@pytest.mark.parametrize("path", sorted(ROOT.glob("roles/*/files/locks/*.txt")), ids=lambda path: path.stem)
def test_no_line_of_a_shipped_lock_is_lost(path):
    assert [text for _, _, text in lock_text.entries(path.read_text())] == re.split(
        r"\n(?! )", path.read_text().strip()
    )
