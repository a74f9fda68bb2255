"""The sandbox's images, each built once for its inputs."""

import hashlib
import json
import os
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from docker.errors import BuildError

from sandbox import machine, registry
from sandbox.common import STATE, SandboxError, locked, say, tail
from sandbox.engine import IMAGE_LABELS, client

HERE = Path(__file__).parent
ARCHIVES = STATE / ".archives"
SUITES = {"12": "bookworm", "13": "trixie"}
BOOTSTRAP = ("--variant=minbase", "--include=python3,ca-certificates")
DEBIAN_MIRROR = "http://deb.debian.org/debian"


@dataclass(frozen=True)
class MarquezImages:
    marquez: str
    web: str | None
    postgres: str
    standin: bool

    @property
    def names(self) -> list[str]:
        return [name for name in (self.marquez, self.web, self.postgres) if name]


def known_release(release: str | int) -> str:
    if str(release) not in SUITES:
        raise SandboxError(f"The sandbox has no Debian release {release!r}. Use {' or '.join(SUITES)}.")
    return str(release)


def digest(*inputs: str, folder: Path | None = None) -> str:
    files = sorted(folder.rglob("*")) if folder else []
    contents = [
        (str(file.relative_to(folder)), hashlib.sha256(file.read_bytes()).hexdigest())
        for file in files
        if folder and file.is_file() and "__pycache__" not in file.parts
    ]
    return hashlib.sha256(json.dumps([inputs, contents]).encode()).hexdigest()[:12]


def base_image(release: str | int = "12") -> str:
    """A minimal Debian with Python, made from packages. It is also tagged lineage-sandbox/base:RELEASE."""
    release = known_release(release)
    name = _base_name(release)
    with locked(f"image-base-{release}"):
        if not registry.present(name):
            _bootstrap(release, name)
        client().images.get(name).tag("lineage-sandbox/base", release)
    return name


def _base_name(release: str) -> str:
    return f"lineage-sandbox/base:{release}-{digest(SUITES[release], DEBIAN_MIRROR, *BOOTSTRAP)}"


def _bootstrap(release: str, name: str) -> None:
    mmdebstrap = machine.require("mmdebstrap", "mmdebstrap", ", or set SANDBOX_IMAGES=registry")
    say(f"building {name} from Debian's packages")
    with tempfile.TemporaryDirectory(dir=STATE, prefix=".bootstrap-") as folder:
        root = Path(folder, "root.tar")
        result = subprocess.run(
            [mmdebstrap, *BOOTSTRAP, SUITES[release], str(root), DEBIAN_MIRROR],
            env={**os.environ, "PATH": machine.search_path()},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
        )
        if result.returncode:
            raise SandboxError(
                f"mmdebstrap could not make Debian {release}. It needs {DEBIAN_MIRROR} and a current "
                f"debian-archive-keyring. Or set SANDBOX_IMAGES=registry.\n{tail(result.stderr)}"
            )
        repository, _, tag = name.partition(":")
        changes = ['CMD ["bash"]', *(f"LABEL {key}={value}" for key, value in IMAGE_LABELS.items())]
        client().api.import_image_from_file(str(root), repository=repository, tag=tag, changes=changes)


def _build(kind: str, folder: Path, release: str, official_base: bool = False) -> str:
    base = registry.official(f"debian:{release}") if official_base else _base_name(release)
    name = f"lineage-sandbox/{kind}:{digest(base, folder=folder)}"
    with locked(f"image-{kind}"):
        if registry.present(name):
            return name
        base = registry.pull(base) if official_base else base_image(release)
        say(f"building {name}")
        proxies = {key: value for key in ("http_proxy", "https_proxy", "no_proxy") if (value := machine.proxy(key))}
        try:
            # The machine's own network has the right MTU, and reaches a proxy on loopback.
            # Without nocache, checkouts would share layers, and one's "clean" would meet the other's.
            client().images.build(
                path=str(folder),
                tag=name,
                buildargs={"BASE": base, **proxies},
                labels=IMAGE_LABELS,
                network_mode="host",
                nocache=True,
                rm=True,
                forcerm=True,
            )
        except BuildError as error:
            log = "".join(str(entry.get("stream", "")) for entry in error.build_log if isinstance(entry, dict))
            raise SandboxError(f"Could not build {folder}: {error.msg}\n{tail(log)}") from error
    return name


def host_image(release: str | int = "12") -> str:
    """A host as bare as a new VM: systemd, SSH, sudo and Python."""
    release = known_release(release)
    return _build(f"host-{release}", HERE / "host", release, official_base=registry.in_use())


def postgres_image() -> str:
    if registry.in_use():
        return registry.pull(registry.official(registry.POSTGRES))
    return _build("postgres", HERE / "postgres", "13")


def standin_image() -> str:
    return _build("marquez-standin", HERE / "marquez_standin", "12")


def _named_image(variable: str) -> str | None:
    name = os.environ.get(variable) or None
    if name and not registry.present(name):
        raise SandboxError(f"{variable} names {name}, which this Docker engine lacks. Load or pull it, or unset that.")
    return name


def hosts_can_pull() -> bool:
    """Hosts see neither this engine's images nor this machine's loopback."""
    named = os.environ.get("SANDBOX_MARQUEZ_IMAGE") or os.environ.get("SANDBOX_MARQUEZ_WEB_IMAGE")
    return registry.in_use() and not named and not registry.mirror_is_loopback()


def official_images() -> MarquezImages:
    marquez, web, postgres = map(registry.official, (registry.MARQUEZ, registry.MARQUEZ_WEB, registry.POSTGRES))
    return MarquezImages(marquez, web, postgres, standin=False)


def marquez_images() -> MarquezImages:
    """The images of Marquez, its UI and its database, all present on the engine."""
    marquez, web = _named_image("SANDBOX_MARQUEZ_IMAGE"), _named_image("SANDBOX_MARQUEZ_WEB_IMAGE")
    if registry.in_use():
        marquez = marquez or registry.pull(registry.official(registry.MARQUEZ))
        web = web or registry.pull(registry.official(registry.MARQUEZ_WEB))
    if marquez:
        return MarquezImages(marquez, web, postgres_image(), standin=False)
    if web:
        raise SandboxError(
            "SANDBOX_MARQUEZ_WEB_IMAGE is set, but the UI cannot run on the stand-in. Set SANDBOX_MARQUEZ_IMAGE too."
        )
    say("using a STAND-IN for Marquez, which has no UI. SANDBOX_IMAGES=registry gives the real one.")
    with ThreadPoolExecutor() as pool:
        standin, postgres = pool.submit(standin_image), pool.submit(postgres_image)
        return MarquezImages(standin.result(), None, postgres.result(), standin=True)


def archive(names: list[str]) -> Path:
    """One "docker save" file of the images, in which they share their layers."""
    ids = [str(client().images.get(name).id) for name in names]
    path = ARCHIVES / f"images-{digest(*names, *ids)}.tar"
    with locked("archive"):
        if not path.exists():
            ARCHIVES.mkdir(exist_ok=True)
            partial = path.with_suffix(".partial")
            api = client().api
            # The SDK's own call saves one image only.
            url = f"{api.base_url}/v{api.api_version}/images/get"
            with api.get(url, params={"names": names}, stream=True) as answer, partial.open("wb") as file:
                answer.raise_for_status()
                file.writelines(answer.iter_content(1 << 20))
            partial.rename(path)
            _drop_unused_archives(keep=path)
    return path


def _drop_unused_archives(keep: Path) -> None:
    inventories = "".join(file.read_text() for file in STATE.glob("*/hosts.yml"))
    for path in ARCHIVES.iterdir():
        if path != keep and path.name not in inventories:
            path.unlink()
