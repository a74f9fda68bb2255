from types import SimpleNamespace

from lineage_agent.airflow_lineage import code_version


def version(file, code=b"dag = 1\n", template="SELECT {{ ds }}", rendered="SELECT 1"):
    file.write_bytes(code)
    dag = SimpleNamespace(fileloc=str(file), task_dict={"load": SimpleNamespace(sql=[template])})
    return code_version.of(SimpleNamespace(dag=dag, task_id="load", sql=[rendered], template_ext=[".sql"]))


def test_it_follows_the_code_and_not_the_run_or_the_host(tmp_path):
    here, there = tmp_path / "a.py", tmp_path / "b.py"
    assert version(here) == version(there, b"\xef\xbb\xbfdag = 1\r\n", rendered="SELECT 2")
    assert len({version(here), version(here, b"dag = 2\n"), version(here, template="SELECT {{ ts }}")}) == 3


def test_a_dag_whose_file_cannot_be_read_has_none(tmp_path):
    assert code_version.of(SimpleNamespace(dag=SimpleNamespace(fileloc=str(tmp_path / "dags.zip/a.py")))) is None
