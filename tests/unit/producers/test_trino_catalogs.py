"""Which database the relays are told that a catalog is."""

import json
import os
import time

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.producers.canary import UnprovenError
from ansible_collections.lineage.stack.plugins.module_utils.producers.trino import canary, catalogs, listener
from ansible_collections.lineage.stack.plugins.module_utils.producers.trino import server as trino_server
from ansible_collections.lineage.stack.plugins.plugin_utils import registry

APART = {"airflow": ["solo"], "marquez": ["solo"], "trino_coordinator": ["one"]}
TOGETHER = {"airflow": ["one"], "marquez": ["one"], "trino_coordinator": ["one"]}
WORKERS = APART | {"airflow_worker": ["solo", "second"], "airflow_scheduler": ["solo"]}


def catalog(trino, url, more="", name="etc/catalog/pg.properties"):
    return trino.write(name, f"connector.name=postgresql\nconnection-url={url}\nconnection-password=hunter2\n{more}")


def joined():
    found = json.loads(catalogs.FILE.read_text())["catalogs"] if catalogs.FILE.exists() else {}
    return {name: f"{entry['namespace']} {entry['database']}" for name, entry in found.items()}


@pytest.mark.parametrize(
    ("url", "wanted"),
    [
        ("jdbc:postgresql://db.example.com/shop", "postgres://db.example.com:5432 shop"),
        ("jdbc:postgresql://db:6432/my%20shop?password=hunter2&user=${ENV:U}  \r", "postgres://db:6432 my shop"),
        (r"jdbc\:postgresql\://[2001:db8::1]:5432/shop", "postgres://2001:db8::1:5432 shop"),
        ("jdbc:postgresql:shop", "postgres://one:5432 shop"),
    ],
)
def test_a_catalog_is_the_database_of_its_url(fake_trino, url, wanted):
    fake_trino.play()
    catalog(fake_trino, url)
    fake_trino.write("etc/catalog/other.properties", "connector.name=redshift\nconnection-url=jdbc:postgresql://r/d")
    assert fake_trino.play(check=True)["changed"]
    assert joined() == {}
    results = [fake_trino.play() for _ in range(2)]
    assert [(result["changed"], result["warnings"]) for result in results] == [(True, []), (False, [])]
    assert joined() == {"pg": wanted}
    assert "hunter2" not in json.dumps(results) + catalogs.FILE.read_text()


@pytest.mark.parametrize(
    ("url", "more"),
    [
        ("jdbc:postgresql://a:5432,b:5432/shop", ""),
        ("jdbc:postgresql://${ENV:HOST}/shop", ""),
        ("jdbc:postgresql://db/${ENV:DB}", ""),
        ("jdbc:postgresql://db/?password=hunter2", ""),
        ("jdbc:postgresql://db/shop?ssl=true&PGDBNAME=other", ""),
        ("jdbc:postgresql:///shop?socketFactory=com.example.Tunnel", ""),
        ("jdbc:postgresql://db/shop", "case-insensitive-name-matching.config-file=names.json"),
    ],
)
def test_an_unclear_catalog_is_named_and_not_joined(fake_trino, url, more):
    catalog(fake_trino, url, more)
    [warning] = fake_trino.play()["warnings"]
    assert "catalog pg" in warning
    assert "hunter2" not in warning
    assert joined() == {}


@pytest.mark.parametrize(
    ("groups", "airflows", "trinos", "wanted"),
    [
        (APART, "127.0.0.1", "solo", "127.0.0.1:5432"),
        (APART, "127.0.0.1", "solo:6432", "solo:6432"),
        (APART, "localhost", "localhost", "one:5432"),
        (APART, "one", "localhost", "one:5432"),
        (APART, "DB.example.com", "db.example.com", "DB.example.com:5432"),
        (APART, "db.example.com", "db", "db:5432"),
        (TOGETHER, "localhost", "127.0.0.1", "localhost:5432"),
        (WORKERS, "127.0.0.1", "solo", "solo:5432"),
    ],
)
def test_a_server_has_airflows_name_only_if_it_is_the_same(fake_trino, inventory, groups, airflows, trinos, wanted):
    catalog(fake_trino, f"jdbc:postgresql://{trinos}/shop")
    variables = {"airflow_connections": [{"id": "shop", "type": "postgres", "host": airflows}]}
    variables["trino_lineage"] = {"home": str(fake_trino.home), "connection": "catalog"}
    options = registry.role("trino_lineage").with_access(inventory(variables, groups).host("one"), {})
    listener.reconcile("present", options["listener"], options["service"], False)
    assert joined() == {"pg": f"postgres://{wanted} shop"}


@pytest.mark.parametrize("block", [{"join_catalogs": False}, {"enabled": False}, {"delivery": "direct"}])
def test_joining_ends_with_its_setting(fake_trino, block):
    catalog(fake_trino, "jdbc:postgresql://db/shop")
    fake_trino.play()
    assert fake_trino.play(**block)["changed"]
    assert not catalogs.FILE.exists()


@pytest.mark.parametrize(
    ("config", "wanted"),
    [
        ("catalog.config-dir=etc/static", ["static"]),
        ("catalog.management=dynamic", ["dynamic"]),
        ("catalog.management=dynamic\ncatalog.store=memory", []),
    ],
)
def test_only_the_folder_that_trino_reads_counts(fake_trino, config, wanted):
    for name in ("catalog", "static", "dynamic"):
        catalog(fake_trino, "jdbc:postgresql://db/shop", name=f"etc/{name}/{name}.properties")
    fake_trino.write("etc/catalog-store.properties", "catalog.config-dir=etc/dynamic")
    fake_trino.write("etc/config.properties", config)
    fake_trino.play()
    assert list(joined()) == wanted


def test_a_catalog_that_moved_is_joined_anew_once_trino_has_read_it(fake_trino, monkeypatch):
    os.utime(catalog(fake_trino, "jdbc:postgresql://old/shop"), (1, 1))
    fake_trino.play()
    process = trino_server.Process("1:0", trino_server.Account(os.geteuid(), os.getegid()), "/no/java", [])
    monkeypatch.setattr(trino_server, "processes", lambda: [process])
    moved = catalog(fake_trino, "jdbc:postgresql://new/shop")
    assert "Restart Trino" in fake_trino.play()["warnings"][0]
    assert joined() == {"pg": "postgres://old:5432 shop"}
    with pytest.raises(UnprovenError, match=r"pg\.properties has changed"):
        canary.run(None, {"home": str(fake_trino.home), "config_dir": None}, {}, ["SELECT"], None)

    assert process.started < time.time()
    os.utime(moved, (process.started - 1,) * 2)
    assert fake_trino.play()["warnings"] == []
    assert (joined(), catalogs.outdated()) == ({"pg": "postgres://new:5432 shop"}, [])
