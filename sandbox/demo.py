"""Deploy the whole stack on one sandbox host, run the examples, and leave it open to a browser."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import yaml

from sandbox import hosts, tunnel
from sandbox.common import ROOT, SandboxError

STACK = HOST = "demo"
NAMESPACE = "sandbox"  # the inventory's folder
AIRFLOW, MARQUEZ_UI, MARQUEZ_API = 8080, 3000, 5000
PASSWORD_FILE = "/var/lib/lineage-stack/secrets/airflow_admin_password"


def _deploy(inventory: Path) -> None:
    command = ["ansible-playbook", "-i", "inventories/sandbox", "-i", str(inventory), "playbooks/site.yml"]
    path = f"{Path(sys.executable).parent}:{os.environ.get('PATH', os.defpath)}"
    # Ansible refuses non-blocking streams and any locale but UTF-8.
    for stream in (1, 2):
        os.set_blocking(stream, True)
    environment = {**os.environ, "PATH": path, "LC_ALL": "C.UTF-8", "PYTHONUNBUFFERED": "1"}
    if subprocess.run(command, cwd=ROOT, env=environment, stdin=subprocess.DEVNULL).returncode:
        raise SandboxError('The play failed, as shown above. The host is kept, so "make demo" continues from there.')


def demo() -> None:
    os.environ["SANDBOX_IMAGES"] = os.environ.get("SANDBOX_IMAGES") or "auto"
    inventory = hosts.up(STACK, [HOST])
    _deploy(inventory)

    variables = yaml.safe_load(inventory.read_text())["all"]["vars"]
    has_ui = "marquez_web_image" in variables
    host = hosts.get(STACK, HOST)
    ports = tunnel.start(host.login, [AIRFLOW, MARQUEZ_API, *([MARQUEZ_UI] if has_ui else [])])
    show_password = shlex.join([os.path.relpath(sys.executable), "-m", "sandbox", "run", STACK, HOST, "cat"])

    print(f"\nAirflow       http://127.0.0.1:{ports[AIRFLOW]}  (user admin)")
    print(f"  password:   {show_password} {PASSWORD_FILE}")
    if has_ui:
        print(f"Marquez UI    http://127.0.0.1:{ports[MARQUEZ_UI]}")
        print(f"  examples:   http://127.0.0.1:{ports[MARQUEZ_UI]}/lineage/job/{NAMESPACE}/example_etl.compute_metrics")
    print(f"Marquez API   http://127.0.0.1:{ports[MARQUEZ_API]}/api/v1/namespaces")
    if variables["marquez_image"].startswith("lineage-sandbox/marquez-standin:"):
        print("  This is a STAND-IN for Marquez, with no UI. With a registry in reach, the demo runs the real one.")
    print('\n"make clean" removes all of it.')
