"""The host remembers what it holds."""

import shutil


def test_a_vars_file_that_is_not_found_changes_nothing(stack, tmp_path):
    groups = shutil.copytree(stack.folder / "inventory", tmp_path / "inventory")
    (groups / "group_vars/all.yml").rename(groups / "group_vars/all.YML")
    before = stack.invocations("solo"), stack.run("solo", "readlink /opt/airflow/code/current")
    play = stack.play("site", groups=groups, variables={"marquez_data_dir": "/srv/new"}, fails=True)
    assert "every DAG would be removed: abilities.py" in play.text
    assert "Marquez's data is in the database marquez in /var/lib/marquez" in play.text
    assert "airflow_connections is unset" in play.text
    assert play.changed == 0
    assert (stack.invocations("solo"), stack.run("solo", "readlink /opt/airflow/code/current")) == before


def test_a_misnamed_group_of_marquez_is_not_green(stack, tmp_path):
    (tmp_path / "hosts.ini").write_text("[airflow]\nsolo\n[catalogue]\nsolo\n")
    play = stack.play("verify", groups=tmp_path / "hosts.ini", fails=True)
    assert "Lineage is UNPROVEN: Airflow sends to no backend" in play.text
    assert "backup_copy_to" in play.text, "the summary says that no copy exists elsewhere"
