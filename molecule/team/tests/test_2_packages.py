"""The repository's requirements.txt, on Airflow's lock."""

import json
import re

from packaging.version import Version

RELEASE = "/opt/airflow/current"
PROVIDER = "apache-airflow-providers-"
_LIST = (
    "import importlib.metadata as m, json; print(json.dumps({d.name.lower(): d.version for d in m.distributions()}))"
)


def pins(lock):
    return dict(re.findall(r"(?m)^([\w.-]+)==(\S+)", lock))


def test_todays_providers_are_installed_from_a_lock_with_hashes(stack):
    installed = json.loads(stack.run("solo", [f"{RELEASE}/bin/python", "-c", _LIST]))
    least = {"amazon": "9.39", "google": "22.8", "snowflake": "6.19"}
    assert [name for name in least if Version(installed[PROVIDER + name]) < Version(least[name])] == []
    assert Version(installed["astronomer-cosmos"]) >= Version("1.15")
    lock = stack.run("solo", f"cat {RELEASE}/lock.txt")
    assert pins(lock) == {re.sub(r"[_.]", "-", name): version for name, version in installed.items()}
    assert lock.count(" \\\n    --hash=") >= len(pins(lock))
    locks = stack.folder.parents[1] / "roles/airflow/files/locks"
    shipped = pins((locks / f"airflow-{installed['apache-airflow']}.txt").read_text())
    moved = {name for name, version in pins(lock).items() if shipped.get(name, version) != version}
    assert "protobuf" in moved
    assert not [name for name in moved if name.startswith(("apache-airflow-providers-openlineage", "openlineage"))]


def test_the_lock_file_is_what_the_host_runs_and_a_conflict_leaves_both_alone(stack, tmp_path):
    file, release = tmp_path / "lock.txt", stack.run("solo", f"readlink {RELEASE}")
    named = {"airflow_lock_file": str(file)}
    stack.play("lock", variables=named)
    written = file.read_text()
    assert "# python: 3.11 3.12 3.13" in written
    play = stack.play("site", "--tags=airflow", variables=named)
    assert play.changed == 0
    assert "only preferred" not in play.text

    wanted = [f"{PROVIDER}amazon==9.39.0", "boto3==1.20.0"]
    play = stack.play("lock", variables=named | {"airflow_packages": wanted}, fails=True)
    assert [text for text in wanted if f"{text} (airflow_packages)" not in play.text] == []
    assert (file.read_text(), stack.run("solo", f"readlink {RELEASE}")) == (written, release)
