"""How large Marquez is on its host, and the choice of the fork."""

import os

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle import backups, hardware, marquez_version

OFFICIAL, FORK = "marquezproject/marquez:0.51.1", "ilum/marquez:0.53.1"
OFFICIAL_UI, FORK_UI = "marquezproject/marquez-web:0.51.1", "ilum/marquez-web:0.53.1"


@pytest.fixture
def size(accept):
    def size(memory_mb, alone=True, cores=4, **variables):
        layout, host = ("apart", "lineage") if alone else ("single", "one")
        found = accept(variables, layout).view("marquez", "size", host, memory_mb=memory_mb, cores=cores)
        return found | found["postgresql"]

    return size


@pytest.mark.parametrize(
    ("memory_mb", "alone", "heap", "buffers", "work_mem"),
    [
        (3072, False, "1024m", "128MB", "4MB"),
        (16384, False, "1024m", "1024MB", "12MB"),
        (1024, True, "512m", "170MB", "4MB"),
        (8192, True, "2048m", "2048MB", "24MB"),
        (262144, True, "4096m", "16384MB", "64MB"),
    ],
)
def test_the_size_follows_the_memory_that_is_left(size, memory_mb, alone, heap, buffers, work_mem):
    found = size(memory_mb, alone)
    assert (found["heap"], found["shared_buffers"], found["work_mem"]) == (heap, buffers, work_mem)
    assert not {"fsync", "synchronous_commit", "full_page_writes"} & found.keys()


def test_one_query_gets_at_most_half_of_marquezs_cores(size):
    found = [size(8192, alone, cores) for alone, cores in ((True, 1), (False, 2), (True, 4), (False, 8), (True, 64))]
    assert [one["max_parallel_workers_per_gather"] for one in found] == [0, 0, 2, 2, 4]


def test_a_users_settings_win(size):
    found = size(8192, marquez_memory="5G", marquez_db_config={"Work_Mem": "1GB", "log_checkpoints": True})
    assert (found["heap"], found["work_mem"], found["log_checkpoints"]) == ("5G", "1GB", True)
    assert found["shared_buffers"] == "1024MB"


@pytest.mark.parametrize(
    ("variables", "words"),
    [
        ({"marquez_db_config": {"fsync": False}}, "could lose events"),
        ({"marquez_db_config": {"synchronous_commit": "OFF"}}, "could lose events"),
        ({"marquez_db_config": {"port": 5433}}, "set by this collection"),
        ({"marquez_db_config": {"a = 1\nb": 1}}, "a setting's name"),
        ({"marquez_db_config": {"jit": True}, "marquez_database": {"host": "db", "password": "x"}}, "external"),
        ({"marquez_database": {"host": "fd00::1", "password": "x"}}, "has only IPv4"),
        ({"marquez_memory": "2 GB"}, "512m or 2g"),
    ],
)
def test_settings_that_cannot_work_are_refused(validate, variables, words):
    (fault,) = validate(variables).faults
    assert words in fault


@pytest.mark.parametrize(("reported", "sized_for"), [(8192, 8192), (8150, 8192), (8230, 8192), (4096, 4096)])
def test_a_little_more_or_less_memory_changes_nothing(tmp_path, monkeypatch, reported, sized_for):
    monkeypatch.setattr(os, "sysconf", {"SC_PHYS_PAGES": reported, "SC_PAGE_SIZE": 2**20}.get)
    assert hardware.measure(tmp_path)["memory_mb"] == reported
    unit = tmp_path / "etc/systemd/system/marquez.service"
    unit.parent.mkdir(parents=True)
    unit.write_text("# Managed by lineage.stack.\n# Sized for a host with 8192 MB.\n")
    assert hardware.measure(tmp_path)["memory_mb"] == sized_for


def test_a_host_that_is_a_container_has_the_memory_of_its_limit(tmp_path):
    limit = tmp_path / "sys/fs/cgroup/memory.max"
    limit.parent.mkdir(parents=True)
    limit.write_text("max\n")
    assert hardware.memory_mb(tmp_path) > 64
    limit.write_text(f"{64 * 2**20}\n")
    assert hardware.memory_mb(tmp_path) == 64


@pytest.mark.parametrize(
    ("given", "installed_ui", "ui"),
    [
        ({"marquez_image": FORK}, None, FORK_UI),
        ({"marquez_image": f"hub.example:5000/{FORK}@sha256:1"}, OFFICIAL_UI, f"hub.example:5000/{FORK_UI}"),
        ({"marquez_image": OFFICIAL}, FORK_UI, OFFICIAL_UI),
        ({"marquez_image": FORK, "marquez_web_image": OFFICIAL_UI}, None, OFFICIAL_UI),
        ({"marquez_image": FORK}, "own/ui:1", "own/ui:1"),
        ({"marquez_image": "ilum/marquez:0.53.0"}, FORK_UI, FORK_UI),
    ],
)
def test_the_ui_follows_the_server_to_the_fork_and_back(accept, given, installed_ui, ui):
    assert accept(given, installed={"marquez_web_image": installed_ui}).view("marquez")["images"]["web"] == ui


def test_the_way_back_from_the_fork_is_an_upgrade_with_a_rollback_point(tmp_path):
    def switch(image, accept=False):
        return marquez_version.reconcile(image, f"id of {image}", accept, False, tmp_path / "record")["upgrade"]

    assert [switch(image, accept=True) for image in (OFFICIAL, FORK, OFFICIAL, FORK)] == [False, True, True, True]
    assert backups.version_refusal("marquez", FORK, OFFICIAL) is None
    for older in ("marquezproject/marquez:0.50.0", "ilum/marquez:0.53.0"):
        with pytest.raises(TaskError, match="older Marquez"):
            switch(older)
    switch("ilum/marquez:0.54.0", accept=True)
    with pytest.raises(TaskError, match="older Marquez"):
        switch(OFFICIAL)
