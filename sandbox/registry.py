"""Choose between official and locally built images, and pull the official ones."""

import os
from functools import cache
from urllib.parse import urlsplit

import docker
from docker.errors import DockerException, ImageNotFound
from requests import RequestException

from sandbox.common import STATE, SandboxError, locked, say
from sandbox.engine import client

MARQUEZ = "marquezproject/marquez:0.51.1"
MARQUEZ_WEB = "marquezproject/marquez-web:0.51.1"
POSTGRES = "postgres:16"
PULLED = STATE / ".pulled"
PROBE_SECONDS = 20


def mirror() -> str:
    value = os.environ.get("SANDBOX_REGISTRY", "").rstrip("/")
    if "://" in value:
        raise SandboxError(f"SANDBOX_REGISTRY is {value}. Write it without a scheme: {value.partition('://')[2]}")
    return value


def mirror_is_loopback() -> bool:
    host = urlsplit(f"//{mirror()}").hostname or ""
    return host in ("localhost", "::1") or host.startswith("127.")


def official(image: str) -> str:
    """An official image's name, on the mirror if there is one."""
    if not mirror():
        return image
    return f"{mirror()}/{image}" if "/" in image else f"{mirror()}/library/{image}"


def in_use() -> bool:
    """Whether images come from a registry, by SANDBOX_IMAGES."""
    mode = os.environ.get("SANDBOX_IMAGES") or "local"
    if mode not in ("registry", "local", "auto"):
        raise SandboxError(f"SANDBOX_IMAGES is {mode!r}. Set it to registry, local or auto.")
    return _answers(official(MARQUEZ)) if mode == "auto" else mode == "registry"


@cache
def _answers(image: str) -> bool:
    if client().version()["Arch"] != "amd64":
        say("Marquez's official images are for amd64 only, so images are built here")
        return False
    try:
        docker.from_env(timeout=PROBE_SECONDS).images.get_registry_data(image)
    except (DockerException, RequestException):
        say(f"no registry offers {image}, so images are built here")
        return False
    return True


def present(image: str) -> bool:
    try:
        client().images.get(image)
    except ImageNotFound:
        return False
    return True


def pull(image: str) -> str:
    """Pull an image that the engine lacks, and note it for "clean": a pulled image cannot be labelled."""
    with locked("pull"):
        if not present(image):
            say(f"pulling {image}")
            try:
                client().images.pull(image)
            except (DockerException, RequestException) as error:
                raise SandboxError(
                    f"Could not pull {image}: {getattr(error, 'explanation', error)}\n"
                    "Set SANDBOX_REGISTRY to a mirror that has it, or SANDBOX_IMAGES=local to build images here."
                ) from error
            with PULLED.open("a") as notes:
                notes.write(f"{image}\n")
    return image
