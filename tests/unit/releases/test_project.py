import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError
from ansible_collections.lineage.stack.plugins.module_utils.releases import project

DAG = "from airflow import DAG"
ASTRO = {"dags/a.py": DAG, "include/factory.py": DAG, "tests/dags/test_a.py": DAG, ".astro/test_integrity.py": DAG}


@pytest.fixture
def folder(tmp_path):
    def folder(contents):
        for name, text in contents.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return tmp_path

    return folder


@pytest.mark.parametrize(
    ("contents", "is_project", "warned_of"),
    [
        (ASTRO, True, None),
        (ASTRO | {"utils/dates.py": "", "env/pyvenv.cfg": "", "env/lib/airflow/dag.py": DAG}, True, None),
        ({"dags/a.py": DAG, "packages.txt": ""}, True, None),
        ({"a.py": DAG, "include/x.py": "", "packages.txt": ""}, False, None),
        ({"dags/a.py": DAG, "requirements.txt": ""}, False, None),
        (ASTRO | {"b.py": DAG}, False, "b.py"),
        (ASTRO | {"finance/daily/b.py": DAG}, False, "finance/daily/b.py"),
        (ASTRO | {"include/b.py": f"{DAG}\nwith DAG('b'):\n    pass"}, False, "include/b.py"),
        (ASTRO | {"include/make.py": f"{DAG}\ndef make():\n    return DAG('b')"}, True, None),
        (ASTRO | {"packed.zip": ""}, False, "packed.zip"),
        (ASTRO | {".airflowignore": "dags/old"}, False, ".airflowignore"),
    ],
)
def test_a_folder_is_a_project_only_if_that_loses_no_dag(folder, contents, is_project, warned_of):
    found, warnings = project.is_project(folder(contents), "auto")
    assert (found, [f"but {warned_of} beside" in text for text in warnings]) == (is_project, [True] * bool(warned_of))


def test_a_layout_that_is_set_holds(folder):
    top = folder(ASTRO | {"b.py": DAG})
    assert [project.is_project(top, layout) for layout in ("project", "dags")] == [(True, []), (False, [])]
    with pytest.raises(TaskError, match="no folder dags"):
        project.is_project(top / "dags", "project")


def test_secrets_and_what_serves_only_development_stay_behind(folder):
    deployed = ["dags/.airflowignore", "dags/a.py", "dbt/shop/a.sql", "include/README.md", "plugins/p.py", "shared.py"]
    left = [".env", ".astro/config.yaml", "airflow_settings.yaml", "include/.env.prod", "dags/__pycache__/a.pyc"]
    left += [
        "tests/test_a.py",
        "logs/a.log",
        "venv/pyvenv.cfg",
        "deploy/group_vars/all.yml",
        "hosts.yml",
        "dbt-bin/dbt",
    ]
    assert list(project.files(folder(dict.fromkeys(deployed + left, "")), follow_links=True)) == deployed


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_dockerignore_holds_for_all_but_the_dags(folder, saved):
    rules = "/keys/\n# dbt\ndags/\n*.sql\n**/*.pe[mn]\ninclude/data\n!include/data/small.csv\n"
    deployed = ["dags/a.py", "include/a.sql", "include/data/small.csv"]
    left = ["keys/gcp.json", "dags/deep/key.pem", "include/data/big.csv"]
    top = folder(dict.fromkeys(deployed + left, "") | {".dockerignore": saved(rules)})
    assert list(project.files(top, follow_links=True)) == deployed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
def test_system_packages_are_read_as_they_are_saved(folder, encoding):
    text = "jq\r\n\r\n# for ODBC\r\n  g++ unixodbc-dev  # compiles\r\nlibpq5"
    found = project.system_packages(folder({"packages.txt": text.encode(encoding)}))
    assert found == ["jq", "g++", "unixodbc-dev", "libpq5"]


def test_a_file_in_utf_16_is_refused_by_name(folder):
    with pytest.raises(TaskError, match=r"\.dockerignore is not in UTF-8"):
        project.ignore_rules(folder({".dockerignore": "keys\n".encode("utf-16")}))


@pytest.mark.parametrize("name", ["--allow-unauthenticated", "jq=1.6", "sudo-", "$(id)"])
def test_what_is_no_package_is_refused_with_its_line(folder, name):
    with pytest.raises(TaskError, match=r"Line 2 of packages\.txt"):
        project.system_packages(folder({"packages.txt": f"jq\n{name}\n"}))
