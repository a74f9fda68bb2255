import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
LOCKS = sorted((ROOT / "roles/airflow/files/locks").glob("airflow-*.txt"))


class Dumper(yaml.SafeDumper):
    """Writes text as users must when it holds braces."""


Dumper.add_representer(
    str,
    lambda dumper, text: dumper.represent_scalar(
        "!unsafe" if "{" in text else "tag:yaml.org,2002:str", text, style='"'
    ),
)


@pytest.fixture(scope="session")
def render(tmp_path_factory):
    """Takes a host's variables through ansible-playbook and the roles' templates, into a folder."""

    def render(playbook, group, variables):
        folder = tmp_path_factory.mktemp("rendered")
        local = {"ansible_connection": "local", "ansible_python_interpreter": sys.executable}
        inventory = {group: {"hosts": {"one": variables | local}}}
        (folder / "hosts.yml").write_text(yaml.dump(inventory, Dumper=Dumper))
        given = json.dumps({"out": str(folder), "roles_folder": str(ROOT / "roles")})
        command = [Path(sys.executable).with_name("ansible-playbook"), "-i", folder / "hosts.yml", "-e", given]
        done = subprocess.run(
            [*command, Path(__file__).with_name(playbook)],
            cwd=ROOT,
            env=os.environ | {"LC_ALL": "C.UTF-8"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return folder

    return render


@pytest.fixture(scope="session", params=LOCKS, ids=lambda lock: lock.stem)
def release(request, tmp_path_factory):
    """An environment built from a lock, in a folder named after Airflow's version."""
    uv = Path(sys.executable).with_name("uv")
    folder = tmp_path_factory.mktemp("release") / request.param.stem.removeprefix("airflow-")
    subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, folder], check=True)
    subprocess.run([uv, "pip", "sync", "--quiet", "--python", folder, request.param], check=True)
    return folder


@pytest.fixture(scope="session")
def dbt_release(tmp_path_factory):
    """A folder with dbt-env and dbt-bin, as a release of the code has them."""
    folder, uv, files = (
        tmp_path_factory.mktemp("dbt"),
        Path(sys.executable).with_name("uv"),
        ROOT / "roles/airflow/files",
    )
    subprocess.run([uv, "venv", "--quiet", "--python", sys.executable, folder / "dbt-env"], check=True)
    install = [
        uv,
        "pip",
        "install",
        "--quiet",
        "--python",
        folder / "dbt-env",
        "--requirement",
        files / "locks/dbt.txt",
    ]
    subprocess.run([*install, "dbt-postgres==1.11.0"], check=True)
    (folder / "dbt-bin").mkdir()
    for name in ("dbt", "dbt-ol"):
        Path(shutil.copyfile(files / "dbt-launcher.sh", folder / "dbt-bin" / name)).chmod(0o755)
    return folder
