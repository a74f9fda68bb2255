"""Remove what this checkout made, and nothing else."""

import shutil

from docker import DockerClient
from docker.errors import APIError, NotFound

from sandbox import engine, hosts, registry, tunnel
from sandbox.common import STATE, say
from sandbox.engine import IMAGE_LABELS, LABELS, selectors


def clean() -> None:
    for pid_file in STATE.glob("*/tunnel.pid"):
        tunnel.close(pid_file.parent.name)
    if client := engine.running():
        _clean_engine(client)
        shutil.rmtree(STATE, ignore_errors=True)
    elif STATE.exists():
        say("no Docker engine answers, so containers, images and .sandbox stay. Start it and clean again.")


def _clean_engine(client: DockerClient) -> None:
    ours = selectors(LABELS)
    for network in client.networks.list(filters={"label": [*ours, hosts.STACK_LABEL]}):
        hosts.down(network.attrs["Labels"][hosts.STACK_LABEL])
    for container in client.containers.list(all=True, filters={"label": ours}, ignore_removed=True):
        container.remove(force=True, v=True)
    for network in client.networks.list(filters={"label": ours}):
        network.remove()
    for volume in client.volumes.list(filters={"label": ours}):
        volume.remove()

    used = {container["ImageID"] for container in client.api.containers(all=True)}
    built = [
        image for labels in (LABELS, IMAGE_LABELS) for image in client.images.list(filters={"label": selectors(labels)})
    ]
    # Newest first, so that children go before their base. Others' images inherit our label from a base, not our names.
    built.sort(key=lambda image: str(image.attrs["Created"]), reverse=True)
    names = [
        name
        for image in built
        for name in image.tags or [str(image.id)]
        if name.startswith(("lineage-sandbox/", "sha256:")) or LABELS.items() <= image.labels.items()
    ]
    pulled = registry.PULLED.read_text().split() if registry.PULLED.exists() else []
    for name in (*names, *pulled):
        try:
            if client.images.get(name).id in used:
                say(f"keeping {name}, which another container uses")
            else:
                client.images.remove(name)
        except NotFound:
            continue
        except APIError as error:
            say(f"keeping {name}: {error.explanation}")
