"""An inventory, held against what its hosts remember."""

import pytest

AIRFLOW = {
    "versions": {"airflow_version": "2.11.2"},
    "database": "127.0.0.1:5432/airflow",
    "dags": ["orders.py"],
    "declared": [],
    "running": True,
}
MARQUEZ = {"versions": {"marquez_image": "marquezproject/marquez:0.50.0"}, "database": "marquez in /var/lib/marquez"}
BARE = {
    "installation": None,
    "inventory": None,
    "airflow": None,
    "marquez": None,
    "rolled_back": {},
    "copies": [],
    "filled": {"airflow": False, "marquez": False},
}
HELD = BARE | {
    "installation": "first",
    "airflow": AIRFLOW,
    "marquez": MARQUEZ,
    "filled": {"airflow": True, "marquez": True},
}
EXTERNAL = {"host": "db.example.com", "password": "s3cr3t"}


@pytest.fixture
def compare(accept, tmp_path):
    (tmp_path / "dags/team").mkdir(parents=True)
    (tmp_path / "dags/team/orders.py").touch()

    def compare(variables=None, memories=None, groups="single", restoring=False):
        validated = accept({"airflow_dags": {"path": str(tmp_path / "dags")}} | (variables or {}), groups)
        value = validated.view("stack_state", "compared", memories=memories or {"one": HELD}, restoring=restoring)
        return validated.faults, value

    return compare


def test_an_unset_version_is_the_installed_one(compare, accept):
    faults, value = compare()
    assert (faults, value["id"]) == ([], "first")
    validated = accept({}, "cluster", installed=value["installed"])
    assert validated.view("airflow", host="worker")["release"]["version"] == "2.11.2"
    assert validated.view("marquez", host="lineage")["images"]["server"] == "marquezproject/marquez:0.50.0"
    given = accept({"airflow_version": "3.3.2"}, installed=value["installed"])
    assert given.view("airflow")["release"]["version"] == "3.3.2"


@pytest.mark.parametrize(
    ("variables", "memory", "word", "named"),
    [
        ({"airflow_dags": {}}, {}, "no_dags", "airflow_dags is unset, so every DAG would be removed: orders.py"),
        ({"airflow_dags": {"path": "dags"}}, {}, "no_dags", "dags has no DAG"),
        ({}, {"marquez": MARQUEZ | {"database": "marquez in /srv/data"}, "filled": {"marquez": False}},
         "empty_database", "is in the database marquez in /srv/data"),
        ({}, {"airflow": AIRFLOW | {"database": "db.example.com:5432/airflow"}, "filled": {"airflow": False}},
         "empty_database", "is in the database db.example.com:5432/airflow"),
        ({"marquez_database": EXTERNAL}, {"filled": {"marquez": None}}, "empty_database", "may be empty"),
        ({}, {"filled": {"marquez": False}}, "empty_database", "Check that its disk is mounted"),
        ({"airflow_version": "3.3.2"}, {"rolled_back": {"airflow": "3.3.2"}}, "upgrade_again", "Set it to 2.11.2"),
        ({"marquez_image": "next:1"}, {"rolled_back": {"marquez": "next:1"}}, "upgrade_again", "was rolled back"),
    ],
)  # fmt: skip
def test_a_loss_is_named_with_the_word_that_allows_it(compare, variables, memory, word, named):
    memories = {"one": HELD | memory}
    (fault,), _ = compare(variables, memories)
    assert named in fault
    assert fault.endswith(f"add -e stack_allow={word}.")
    assert compare(variables | {"stack_allow": word}, memories)[0] == []


@pytest.mark.parametrize(
    ("variables", "memory"),
    [
        ({"airflow_dags": {}}, BARE),
        ({"airflow_dags": {}}, HELD | {"airflow": AIRFLOW | {"dags": []}}),
        ({"airflow_database": EXTERNAL}, HELD),
        ({}, HELD | {"filled": {"airflow": None, "marquez": None}}),
        ({}, HELD | {"rolled_back": {"airflow": "3.3.2"}}),
        ({"airflow_users": []}, HELD | {"airflow": AIRFLOW | {"declared": ["airflow_users"]}}),
    ],
)
def test_what_loses_nothing_needs_no_word(compare, variables, memory):
    assert compare(variables, {"one": memory})[0] == []


def test_an_airflow_whose_group_is_lost_is_not_stopped(compare):
    (fault,), _ = compare(groups={"marquez": ["one"]})
    assert "one runs Airflow, and the inventory has none" in fault


def test_a_list_that_is_left_out_deletes_nothing(compare):
    (fault,), _ = compare(memories={"one": HELD | {"airflow": AIRFLOW | {"declared": ["airflow_connections"]}}})
    assert "write airflow_connections: []" in fault


def test_a_replaced_host_is_sent_to_the_copy_on_its_peer(compare):
    memories = {"one": HELD | {"marquez": None, "copies": ["marquez"]}, "lineage": BARE}
    (fault,), _ = compare(memories=memories, groups="apart")
    assert "one has a copy: run restore.yml -e restore_marquez=peer" in fault
    assert compare(memories=memories, groups="apart", restoring=True)[0] == []


def test_hosts_of_two_installations_do_not_mix_whatever_their_names(compare):
    memories = {"lineage": HELD | {"installation": "second"}, "one": HELD}
    (fault,), _ = compare(memories=memories, groups="apart")
    assert "lineage belongs to another installation than one" in fault
    faults, value = compare({"stack_allow": "other_installation"}, memories, "apart")
    assert (faults, value["id"]) == ([], "first")


def test_a_rollback_or_an_uninstall_is_kept_from_them_too(accept):
    validated = accept({}, "apart")
    validated.view("stack_state", "recalled", memories={"one": HELD, "lineage": HELD | {"installation": "second"}})
    assert "another installation" in validated.faults[0]


def test_an_id_is_made_only_when_no_host_and_no_archive_can_have_one(compare):
    first, second = (compare(memories={"one": BARE})[1]["id"] for _ in range(2))
    assert first and first != second
    assert compare(memories={"one": BARE}, restoring=True)[1]["id"] is None
    assert compare(memories={"one": BARE}, groups="apart")[1]["id"] is None


@pytest.mark.parametrize(
    ("file", "more", "refused"),
    [
        ("/srv/ops/staging/hosts.yml", {}, True),
        ("/srv/ansible/staging.yml", {}, True),
        ("/home/ada/clone/production/hosts.yml", {}, False),
        ("/srv/ansible/production.yml", {}, False),
        ("/srv/ops/staging/hosts.yml", {"stack_environment": "default"}, False),
    ],
)
def test_inventories_without_a_name_are_told_apart(compare, file, more, refused):
    variables = {"inventory_file": file, "inventory_dir": file.rpartition("/")[0], **more}
    faults, _ = compare(variables, {"one": HELD | {"inventory": {"host": "one", "file": "production"}}})
    assert ["was deployed from the inventory production" in fault for fault in faults] == [True] * refused


def test_the_official_images_are_refused_on_another_machine(compare):
    assert compare(memories={"one": BARE | {"machine": "x86_64"}})[0] == []
    assert "aarch64" in compare(memories={"one": BARE | {"machine": "aarch64"}})[0][0]
