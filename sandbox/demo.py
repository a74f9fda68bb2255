"""Deploy the whole stack on one sandbox host, run the examples, and leave it open to a browser."""

import os
import shlex
import sys

import yaml

from sandbox import ansible, hosts, tunnel
from sandbox.common import SandboxError

STACK = HOST = "demo"
NAMESPACE = "sandbox"  # the inventory's folder
AIRFLOW, MARQUEZ_UI, MARQUEZ_API, REPORT = 8080, 3000, 5000, 8444
PASSWORD_FILE = "/var/lib/lineage-stack/secrets/airflow_admin_password"
REPORT_PASSWORD_FILE = "/etc/lineage-report/admin.password"
TABLE, COLUMN = "shop.raw.orders", "total"


def demo() -> None:
    os.environ["SANDBOX_IMAGES"] = os.environ.get("SANDBOX_IMAGES") or "auto"
    inventory = hosts.up(STACK, [HOST])
    if not ansible.play("-i", "inventories/sandbox", "-i", inventory, "playbooks/site.yml"):
        raise SandboxError('The play failed, as shown above. The host is kept, so "make demo" continues from there.')

    variables = yaml.safe_load(inventory.read_text())["all"]["vars"]
    has_ui = "marquez_web_image" in variables
    host = hosts.get(STACK, HOST)
    ports = tunnel.start(host.login, [AIRFLOW, MARQUEZ_API, REPORT, *([MARQUEZ_UI] if has_ui else [])])
    on_host = shlex.join([os.path.relpath(sys.executable), "-m", "sandbox", "run", STACK, HOST])
    # Otherwise the report has no checks and no audit until the monitor's timers first fire.
    host.run("lineage-agent monitor pulse; lineage-agent monitor health --no-canary", check=False)
    question = f"lineage-agent impact {TABLE}.{COLUMN}"
    answer = host.run(question).stdout

    print(f"\nAirflow       http://127.0.0.1:{ports[AIRFLOW]}  (user admin)")
    print(f"  password:   {on_host} cat {PASSWORD_FILE}")
    if has_ui:
        print(f"Marquez UI    http://127.0.0.1:{ports[MARQUEZ_UI]}")
        print(f"  examples:   http://127.0.0.1:{ports[MARQUEZ_UI]}/lineage/job/{NAMESPACE}/example_etl.compute_metrics")
    print(f"Marquez API   http://127.0.0.1:{ports[MARQUEZ_API]}/api/v1/namespaces")
    if variables["marquez_image"].startswith("lineage-sandbox/marquez-standin:"):
        print("  This is a STAND-IN for Marquez, with no UI. With a registry in reach, the demo runs the real one.")
    print(f"Report        http://127.0.0.1:{ports[REPORT]}/#dataset={TABLE}&column={COLUMN}  (user admin)")
    print(f"  password:   {on_host} cat {REPORT_PASSWORD_FILE}")
    print(f"\nWhat breaks if a column goes?\n$ {on_host} {question}\n{answer}", end="")
    print('\n"make clean" removes all of it.')
