"""What the scenarios' tests share: running plays, and asking the hosts."""

import base64
import json
import re
import shutil
import subprocess
import tempfile
import time
import uuid
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import testinfra

from sandbox import ansible, hosts, inventory

ROOT = Path(__file__).resolve().parents[1]
SECRETS = "/var/lib/lineage-stack/secrets"

_REQUEST = """
import json, sys, urllib.error, urllib.request
method, url, headers, body = json.loads(sys.argv[1])
request = urllib.request.Request(url, body and body.encode(), headers, method=method)
try:
    answer = urllib.request.urlopen(request, timeout=60)
except urllib.error.HTTPError as error:
    answer = error
print(json.dumps([answer.status, answer.read().decode()]))
"""
_REPORT = """
import base64, ssl, sys, urllib.error, urllib.request
url, ca, login = sys.argv[1:]
request = urllib.request.Request(url, headers={"Authorization": "Basic " + base64.b64encode(login.encode()).decode()})
tls = urllib.request.HTTPSHandler(context=ssl.create_default_context(cafile=ca or None))
try:
    print(urllib.request.build_opener(urllib.request.ProxyHandler({}), tls).open(request, timeout=300).read().decode())
except urllib.error.HTTPError as error:
    print(error.status)
"""


def report_data(page):
    found = re.search(r'<script id="data"[^>]*>(.*?)</script>', page)
    assert found, page[:200]
    return json.loads(found[1])


def wait_for(what, probe, seconds=180):
    """The probe's first true answer."""
    deadline = time.monotonic() + seconds
    while not (found := probe()):
        assert time.monotonic() < deadline, f"Waited {seconds} s for {what}"
        time.sleep(0.5)
    return found


def settles(probe, right, seconds=90):
    """Waits for the right answer, and shows the last one if it does not come."""
    deadline = time.monotonic() + seconds
    while (found := probe()) != right and time.monotonic() < deadline:
        time.sleep(1)
    assert found == right


def clone(folder):
    """Copies the collection, for a play's `root`."""
    listed = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
    for name in listed.decode().strip("\0").split("\0"):
        if (ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    return folder


@dataclass
class Play:
    status: int
    output: str

    @property
    def changed(self):
        return sum(map(int, re.findall(r"^\S+\s+: ok=\d+\s+changed=(\d+)", self.output, re.MULTILINE)))

    @property
    def text(self):
        """The output as one line."""
        return " ".join(self.output.split())

    @property
    def failure(self):
        """The result of the last failed task that names a hop."""
        starts = re.finditer(r"FAILED! => (?=\{)", self.output)
        results = [json.JSONDecoder().raw_decode(self.output, start.end())[0] for start in starts]
        return [result for result in results if "hop" in result][-1]

    @property
    def hop(self):
        return self.failure["hop"]


class Stack:
    def __init__(self, name):
        self.name = name
        self.folder = ROOT / "molecule" / name

    def host(self, name):
        """A testinfra host, as root."""
        return testinfra.get_host(f"docker://root@{hosts.get(self.name, name).container.name}")

    def address(self, name):
        return hosts.get(self.name, name).address

    def run(self, host, command, check=True):
        """The output of a command run as root. A string goes to a shell, a list does not."""
        return hosts.run(self.name, host, command, check=check).stdout.strip()

    def write(self, host, path, text):
        self.run(host, ["sh", "-c", 'mkdir -p "$(dirname "$0")" && printf %s "$1" > "$0"', path, text])

    def reboot(self, host):
        hosts.restart(self.name, host)

    def secret(self, host, name):
        return self.run(host, ["cat", f"{SECRETS}/{name}"])

    def report(self, host, login, url="http://127.0.0.1:8444", ca=""):
        """The served page as that host gets it, or the status of a refusal."""
        return self.run(host, ["python3", "-c", _REPORT, url, ca, login])

    def play(self, playbook, *arguments, variables=None, fails=False, root=ROOT, groups=None):
        """Runs a playbook as after a pip install: by its name in the collection, and with no ansible.cfg."""
        name = playbook if isinstance(playbook, Path) else f"lineage.stack.{playbook}"
        sources = ["-i", groups or root / "molecule" / self.name / "inventory", "-i", inventory.path(self.name)]
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "extra.json").write_text(json.dumps(variables or {}))
            Path(folder, "ansible.cfg").touch()  # in place of the machine's own
            done = subprocess.run(
                ["ansible-playbook", *sources, name, *arguments, "-e", "@extra.json"],
                cwd=folder,
                env=ansible.environment() | {"ANSIBLE_COLLECTIONS_PATH": str(root / ".collections")},
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
        assert bool(done.returncode) == fails, done.stdout[-6000:]
        return Play(done.returncode, done.stdout)

    def killed_play(self, when, playbook, *arguments, **more):
        """Once the probe `when` holds, ends every module of the play. Killing the controller would let them finish."""
        everywhere = list(hosts.members(self.name))
        with ThreadPoolExecutor() as pool:
            playing = pool.submit(self.play, playbook, *arguments, fails=True, **more)
            try:
                wait_for("the moment to kill", lambda: playing.done() or when(), 1500)
                assert not playing.done(), playing.result().output[-6000:]
            finally:
                for host in everywhere:
                    self.run(host, "systemctl kill --signal=KILL ssh; systemctl stop ssh")
                wait([playing])
                for host in everywhere:
                    self.run(host, "systemctl start ssh")
        assert "unreachable=1" in playing.result().text

    def own_play(self, name, *arguments, **more):
        """Runs a user's playbook from the scenario's folder, on an inventory that has no groups."""
        return self.play(self.folder / name, *arguments, groups=inventory.path(self.name), **more)

    def invocations(self, host):
        """An id for each service of the stack, which changes when it restarts."""
        units = "'airflow-*' 'marquez*' 'lineage-*.service' 'postgresql@*' docker.service"
        blocks = self.run(host, f"systemctl show --state=active -p Id -p InvocationID {units}").split("\n\n")
        found = [dict(line.split("=") for line in block.splitlines()) for block in blocks]
        return {unit["Id"]: unit["InvocationID"] for unit in found if unit["Id"].endswith(".service")}

    def airflow_units(self, host):
        return {unit for unit in self.invocations(host) if unit.startswith("airflow-")}

    def request(self, host, method, url, body=None, headers=None):
        """An HTTP request made on the host, so that it reaches what listens on loopback."""
        # Airflow 2 refuses a content type without a body.
        content = {} if body is None else {"Content-Type": "application/json"}
        headers = {**content, "Accept": "application/json", **(headers or {})}
        call = json.dumps([method, url, headers, None if body is None else json.dumps(body)])
        status, text = json.loads(self.run(host, ["python3", "-c", _REQUEST, call]))
        return status, json.loads(text) if text.startswith(("{", "[")) else text

    def airflow_sql(self, host, query, database="airflow"):
        return self.run(host, ["runuser", "-u", "postgres", "--", "env", "-C", "/", "psql", "-XAtc", query, database])

    def marquez_sql(self, host, query):
        return self.run(host, ["docker", "exec", "marquez-db", "psql", "-U", "marquez", "-XAtc", query])


class Airflow:
    """Airflow's REST API on the host that also has its secrets and its database."""

    def __init__(self, stack, host):
        self.stack, self.host = stack, host

    @cached_property
    def is_2(self):
        return Path(self.stack.run(self.host, "readlink /opt/airflow/current")).name.startswith("2.")

    @cached_property
    def _authorization(self):
        password = self.stack.secret(self.host, "airflow_admin_password")
        if self.is_2:
            return "Basic " + base64.b64encode(f"admin:{password}".encode()).decode()
        return f"Bearer {self.login('admin', password)}"

    def login(self, username, password):
        body = {"username": username, "password": password}
        status, answer = self.stack.request(self.host, "POST", "http://127.0.0.1:8080/auth/token", body)
        return answer["access_token"] if status == 201 else None

    def call(self, method, path, body=None):
        url = f"http://127.0.0.1:8080/api/v{1 if self.is_2 else 2}{path}"
        status, answer = self.stack.request(self.host, method, url, body, {"Authorization": self._authorization})
        assert status < 300, answer
        return answer

    def await_health(self):
        url = "http://127.0.0.1:8080/" + ("health" if self.is_2 else "api/v2/monitor/health")
        needed = ["scheduler"] if self.is_2 else ["scheduler", "dag_processor"]

        def healthy():
            probe = f"import urllib.request as u; print(u.urlopen('{url}').read().decode())"
            parts = json.loads(self.stack.run(self.host, ["python3", "-c", probe], check=False) or "{}")
            return parts and all(parts[name]["status"] == "healthy" for name in needed)

        wait_for("Airflow's health", healthy)

    def trigger(self, dag, **conf):
        run_id = f"test_{uuid.uuid4().hex[:8]}"
        undated = {} if self.is_2 else {"logical_date": None}
        self.call("POST", f"/dags/{dag}/dagRuns", {"dag_run_id": run_id, "conf": conf} | undated)
        return run_id

    def mark(self, dag, run_id, task, state):
        for_real = {"dry_run": False} if self.is_2 else {}
        self.call("PATCH", f"/dags/{dag}/dagRuns/{run_id}/taskInstances/{task}", {"new_state": state} | for_real)

    def task_states(self, run_id):
        rows = self.stack.airflow_sql(self.host, f"SELECT task_id, state FROM task_instance WHERE run_id = '{run_id}'")
        return dict(row.split("|") for row in rows.splitlines())

    def finish(self, run_id):
        """The final state of the run."""
        query = f"SELECT state FROM dag_run WHERE run_id = '{run_id}' AND end_date IS NOT NULL"
        return wait_for(f"the end of {run_id}", lambda: self.stack.airflow_sql(self.host, query), 300)

    def hold(self):
        """Starts a run whose task goes on until it is released."""
        run_id = self.trigger("long")
        wait_for("the long task", lambda: self.task_states(run_id) == {"hold": "running"})
        return run_id

    def outlast(self, run_id, host, change):
        """Applies the change, and releases the held task only once the play has begun to wait for it."""
        with ThreadPoolExecutor() as pool:
            changing = pool.submit(change)
            try:
                waiting = "grep -las 'airflow_admin[.]hold' /proc/[0-9]*/cmdline"
                wait_for("the drain", lambda: changing.done() or self.stack.run(host, waiting, check=False), 600)
                assert self.task_states(run_id) == {"hold": "running"}
            finally:
                self.stack.run(host, "touch /var/lib/airflow/release")
            changing.result()
        assert self.finish(run_id) == "success"

    def log(self, dag, run_id, task):
        return json.dumps(self.call("GET", f"/dags/{dag}/dagRuns/{run_id}/taskInstances/{task}/logs/1"))
