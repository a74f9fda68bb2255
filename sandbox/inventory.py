"""The Ansible inventory of a stack: its hosts and what the product needs to know, without groups."""

import shlex
from pathlib import Path

import yaml

from sandbox import images, machine, ssh
from sandbox.common import STATE


def path(stack: str) -> Path:
    return STATE / stack / "hosts.yml"


def product_variables() -> dict[str, object]:
    pull = images.hosts_can_pull()
    chosen = images.official_images() if pull else images.marquez_images()
    variables: dict[str, object] = {"marquez_image": chosen.marquez, "marquez_db_image": chosen.postgres}
    variables |= {"marquez_web_image": chosen.web} if chosen.web else {"marquez_web_enabled": False}
    if not pull:
        variables["marquez_image_archive"] = str(images.archive(chosen.names))
    if bundle := machine.ca_bundle():
        variables["stack_ca_cert"] = str(bundle)
    if proxy := machine.proxy():
        variables["stack_proxy"] = proxy
    return variables


def write(stack: str, logins: dict[str, ssh.Login], variables: dict[str, object]) -> None:
    hosts = {
        name: {
            "ansible_host": login.address,
            "ansible_user": ssh.USER,
            "ansible_ssh_private_key_file": str(ssh.key_file(stack)),
            "ansible_ssh_args": shlex.join([*login.options, *login.sharing_options]),
            "ansible_python_interpreter": "/usr/bin/python3",
        }
        for name, login in logins.items()
    }
    ssh.CONTROL_FOLDER.expanduser().mkdir(mode=0o700, parents=True, exist_ok=True)
    partial = path(stack).with_suffix(".partial")
    partial.write_text(yaml.safe_dump({"all": {"hosts": hosts, "vars": variables}}, explicit_start=True, width=1000))
    partial.rename(path(stack))
