import json
import os
from subprocess import CompletedProcess
from types import SimpleNamespace

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host import container_images
from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError


@pytest.fixture
def provide(tmp_path, monkeypatch):
    def provide(environment, stored):
        monkeypatch.setattr(
            container_images, "_inspect", lambda _: {"db": {"Id": "id", "Config": {"Env": environment}}}
        )
        if stored:
            (tmp_path / "PG_VERSION").write_text(f"{stored}\n")
        return container_images.provide({"db": "postgres:new"}, None, None, str(tmp_path), check_mode=True)

    return provide


@pytest.mark.parametrize(
    ("environment", "stored"), [(["A=b=c", "PG_MAJOR=16"], 16), (["PG_MAJOR=17"], None), (["A=b"], 16), (None, 16)]
)
def test_an_image_passes_unless_its_major_is_known_to_differ(provide, environment, stored):
    assert provide(environment, stored) == {"changed": False, "ids": {"db": "id"}}


@pytest.mark.parametrize("major", [15, 17])
def test_another_major_is_refused_with_the_steps_to_take(provide, major):
    with pytest.raises(TaskError, match=rf"postgres:new, which is PostgreSQL {major} .* PostgreSQL 16 .*restore\.yml"):
        provide([f"PG_MAJOR={major}"], 16)


def test_the_steps_do_not_start_marquez_on_an_empty_folder(provide):
    with pytest.raises(TaskError) as refusal:
        provide(["PG_MAJOR=17"], 16)
    assert "site.yml" not in str(refusal.value)


def test_an_image_of_another_processor_is_refused_with_that_cause(monkeypatch):
    monkeypatch.setattr(container_images, "_inspect", lambda _: {"server": {"Id": "id", "Architecture": "amd64"}})
    monkeypatch.setattr(os, "uname", lambda: SimpleNamespace(machine="aarch64"))
    with pytest.raises(TaskError, match="own:1 was built for amd64, and this host is arm64"):
        container_images.provide({"server": "own:1"}, None, None, None, check_mode=True)


def test_a_failed_pull_says_that_the_engine_awaits_its_restart(monkeypatch):
    real = container_images.run
    monkeypatch.setattr(container_images, "run", lambda command, failure=None: real(["false"], failure))
    with pytest.raises(TaskError, match=r"Cannot pull own:1\. Docker awaits its restart"):
        container_images.provide({"server": "own:1"}, None, None, None, False, "Docker awaits its restart.")


def test_only_a_missing_image_is_pulled_and_then_one_call_finds_them_all(monkeypatch):
    held, verbs = {"b:1"}, []

    def docker(command, failure=None):
        verbs.append(command[1:2] + command[-1:])
        if command[1] == "pull":
            held.add(command[-1])
        found = [{"Id": f"id of {name}"} for name in command[3:] if name in held]
        return CompletedProcess(command, int(len(found) < len(command[3:])), json.dumps(found))

    monkeypatch.setattr(container_images, "run", docker)
    arguments = ({"server": "a:1", "web": "b:1"}, None, None, None)
    assert container_images.provide(*arguments, True) == {"changed": True, "ids": {"server": "", "web": "id of b:1"}}
    ids = {"server": "id of a:1", "web": "id of b:1"}
    assert container_images.provide(*arguments, False) == {"changed": True, "ids": ids}
    assert [name for verb, name in verbs if verb == "pull"] == ["a:1"]
    verbs.clear()
    assert (container_images.provide(*arguments, False), len(verbs)) == ({"changed": False, "ids": ids}, 1)
