"""Pulling, and the fallback of "auto", against a registry on loopback."""

import io
import subprocess
import tarfile

import pytest
import requests

from sandbox import images, machine, registry
from sandbox.common import SandboxError
from sandbox.engine import client


def answers(address):
    try:
        return requests.get(f"http://{address}/v2/", timeout=5).ok
    except requests.ConnectionError:
        return False


@pytest.fixture
def mirror(tmp_path, monkeypatch, eventually):
    program = machine.which("docker-registry") or unpack_registry(tmp_path)
    address = f"127.0.0.1:{machine.free_port(0)}"
    config = tmp_path / "registry.yml"
    config.write_text(
        f"version: 0.1\nstorage: {{filesystem: {{rootdirectory: '{tmp_path}/data'}}}}\nhttp: {{addr: '{address}'}}\n"
    )
    for name in ("SANDBOX_MARQUEZ_IMAGE", "SANDBOX_MARQUEZ_WEB_IMAGE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SANDBOX_REGISTRY", address)
    monkeypatch.setattr(registry, "PULLED", tmp_path / "pulled")
    with subprocess.Popen([program, "serve", config], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            eventually(lambda: answers(address))
            yield address
        finally:
            server.terminate()
    for name in images.official_images().names:
        if registry.present(name):
            client().images.remove(name)


def unpack_registry(folder):
    """Installing the package would also start a registry that is open to the network."""
    if not machine.which("apt-get"):
        pytest.skip("needs the program docker-registry")
    download = ["apt-get", "download", "docker-registry"]
    if subprocess.run(download, cwd=folder).returncode:
        subprocess.run(["apt-get", "update"])
        subprocess.run(download, cwd=folder, check=True)
    subprocess.run(["dpkg-deb", "--extract", next(folder.glob("*.deb")), folder / "package"], check=True)
    return folder / "package/usr/bin/docker-registry"


def publish(name):
    root = io.BytesIO()
    with tarfile.open(fileobj=root, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("empty"))
    repository, _, tag = name.rpartition(":")
    client().api.import_image_from_data(root.getvalue(), repository=repository, tag=tag)
    assert "errorDetail" not in client().images.push(name)
    client().images.remove(name)


def test_auto_pulls_from_a_registry_that_has_the_images(mirror, monkeypatch):
    monkeypatch.setenv("SANDBOX_IMAGES", "auto")
    wanted = images.official_images()
    for name in wanted.names:
        publish(name)
    assert images.marquez_images() == wanted
    assert all(name.startswith(mirror) and registry.present(name) for name in wanted.names)
    assert sorted(registry.PULLED.read_text().split()) == sorted(wanted.names)


def test_auto_falls_back_and_says_so(mirror, monkeypatch, capsys):
    monkeypatch.setenv("SANDBOX_IMAGES", "auto")
    assert not registry.in_use()
    assert f"no registry offers {mirror}/" in capsys.readouterr().err


def test_registry_mode_does_not_fall_back(mirror, monkeypatch):
    monkeypatch.setenv("SANDBOX_IMAGES", "registry")
    with pytest.raises(SandboxError, match=f"Could not pull {mirror}/"):
        images.marquez_images()


def test_a_named_image_must_exist(monkeypatch):
    monkeypatch.setenv("SANDBOX_MARQUEZ_IMAGE", "lineage-sandbox/none:1")
    with pytest.raises(SandboxError, match="SANDBOX_MARQUEZ_IMAGE names lineage-sandbox/none:1"):
        images.marquez_images()
