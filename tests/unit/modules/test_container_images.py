import pytest

from ansible_collections.lineage.stack.plugins.module_utils import container_images
from ansible_collections.lineage.stack.plugins.module_utils.task import TaskError


@pytest.fixture
def provide(tmp_path, monkeypatch):
    def provide(environment, stored):
        monkeypatch.setattr(container_images, "_inspect", lambda name: {"Id": "id", "Config": {"Env": environment}})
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
