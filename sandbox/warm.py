"""A host image on which a play finds its packages and Python environments, and nothing configured."""

import tempfile
from pathlib import Path

from sandbox import ansible, hosts, images, registry
from sandbox.common import ROOT, SandboxError, locked, say, tail
from sandbox.engine import IMAGE_LABELS

PLAYBOOK = Path(__file__).with_name("warm.yml")
# What decides the image's content. An input that is missing here costs time alone: the play builds what it lacks.
INPUTS = (
    "sandbox/warm.yml",
    "agent/requirements.txt",
    "roles/airflow/files/locks/airflow-3.*.txt",
    "plugins/module_utils/**/python_release.py",
    "plugins/module_utils/**/uv.py",
)
# Docker is to run only where a play starts it. Each host makes its own identity and keys as it boots.
RESET = """set -e
systemctl disable --now docker.service docker.socket containerd.service
update-ca-certificates
rm -rf /etc/ssh/ssh_host_* /home/deploy/.ssh/authorized_keys /etc/ssl/private/* /etc/docker/key.json /var/log/journal/*
rm -rf /var/lib/dbus/machine-id /var/lib/apt/lists/* /var/cache/apt/archives/*.deb /var/cache/lineage-stack
umount /etc/machine-id || true
: > /etc/machine-id
"""


def image(release: str) -> str:
    contents = (path.read_text() for pattern in INPUTS for path in sorted(ROOT.glob(pattern)))
    repository, tag = f"lineage-sandbox/warm-{release}", images.digest(images.host_image(release), RESET, *contents)
    with locked(f"image-warm-{release}"):
        if not registry.present(f"{repository}:{tag}"):
            say(f"building {repository}:{tag}")
            _build(release, repository, tag)
    return f"{repository}:{tag}"


def _build(release: str, repository: str, tag: str) -> None:
    stack = f"warm-{release}"
    hosts.down(stack)
    try:
        inventory = hosts.up(stack, [f"warm:{release}"])
        with tempfile.TemporaryFile("w+") as log:
            if not ansible.play("-i", inventory, "-e", f"release={release}", PLAYBOOK, output=log):
                log.seek(0)
                raise SandboxError(f"Could not build {repository}:\n{tail(log.read())}")
        host = hosts.get(stack, "warm")
        host.run(RESET)
        host.container.stop(timeout=hosts.SHUTDOWN_SECONDS)
        host.container.commit(repository, tag, conf={"Labels": IMAGE_LABELS})
    finally:
        hosts.down(stack)
