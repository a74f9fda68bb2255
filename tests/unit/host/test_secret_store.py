from concurrent.futures import ThreadPoolExecutor

import pytest
from cryptography.fernet import Fernet

from ansible_collections.lineage.stack.plugins.module_utils.host import masking, secret_store
from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError


@pytest.fixture(autouse=True)
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(secret_store.paths, "SECRETS", tmp_path / "secrets")
    monkeypatch.setattr(secret_store.paths, "HOST_CA", tmp_path / "ca.pem")
    return tmp_path / "secrets"


def ask(data=(), generate=True, check_mode=False, **item):
    return secret_store.reconcile([{"name": "it", **item}], list(map(str, data)), generate, True, check_mode)


def test_a_secret_is_generated_once_for_its_owner_alone(store):
    first, second = ask(kind="fernet"), ask(kind="fernet")
    assert (first["changed"], second["changed"]) == (True, False)
    assert first["secrets"] == second["secrets"]
    assert Fernet(first["secrets"]["it"]).encrypt(b"a")
    assert (store.stat().st_mode & 0o777, (store / "it").stat().st_mode & 0o777) == (0o700, 0o600)


def test_hosts_that_ask_at_once_get_the_same_secret():
    with ThreadPoolExecutor(8) as pool:
        results = list(pool.map(lambda _: ask(), range(8)))
    assert len({result["secrets"]["it"] for result in results}) == 1
    assert sum(result["changed"] for result in results) == 1


def test_check_mode_writes_nothing(store):
    assert ask(check_mode=True)["changed"]
    assert not store.exists()


def test_a_given_value_stays_when_the_inventory_drops_it():
    ask(value=" é\r\n$x ")
    result = ask()
    assert (result["changed"], result["secrets"]) == (False, {"it": " é\r\n$x "})


def test_a_reader_gets_the_value_in_use_and_generates_none():
    assert "Run site.yml on this host first" in ask(generate=False)["problem"]
    ask(value="old")
    assert ask(value="next", generate=False)["secrets"] == {"it": "old"}


def test_a_secret_lost_beside_data_is_never_made_anew(store, tmp_path):
    (tmp_path / "PG_VERSION").touch()
    data = [tmp_path / "PG_*"]
    assert "PG_VERSION shows that this host has data" in ask(data, bound=True)["problem"]
    assert list(store.iterdir()) == []
    assert ask(data, bound=True, value="from a backup")["problem"] is None


def test_replaced_fernet_keys_are_kept_newest_first():
    earlier = [ask(kind="fernet", value=key)["earlier"]["it"] for key in "abcca"]
    assert earlier == [[], ["a"], ["b", "a"], ["b", "a"], ["c", "b"]]


def test_a_problem_is_a_failure_unless_the_secrets_are_optional():
    with pytest.raises(TaskError, match="it is missing"):
        secret_store.reconcile([{"name": "it"}], [], generate=False, optional=False, check_mode=False)


def test_the_message_on_a_lost_secret_passes_the_masking_of_errors(tmp_path):
    problem = ask([tmp_path], name="airflow_api_secret", bound=True)["problem"]
    assert "airflow_api_secret" in problem
    assert masking.mask_text(problem) == problem
