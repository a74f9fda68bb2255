import pytest

from lineage_agent.tracing.uris import database_namespace, dataset_name


@pytest.mark.parametrize(
    ("uri", "namespace", "name"),
    [
        ("file:///data/in.csv", "file", "/data/in.csv"),
        ("file://nas/data/in.csv", "file://nas", "/data/in.csv"),
        ("s3://bucket/a/b.csv", "s3://bucket", "a/b.csv"),
        ("s3a://bucket", "s3://bucket", "/"),
        ("gcs://bucket/a", "gs://bucket", "a"),
        ("abfss://box@account.dfs.core.windows.net/a", "abfss://box@account.dfs.core.windows.net", "a"),
        ("postgresql://ada:word@db/shop/raw/orders?sslmode=require", "postgres://db:5432", "shop.raw.orders"),
        ("postgres://[::1]/shop/raw/orders", "postgres://::1:5432", "shop.raw.orders"),
        ("mariadb://db:3307/shop/orders", "mysql://db:3307", "shop.orders"),
        ("mssql://db/instance/shop/dbo/orders", "mssql://db:1433", "shop.dbo.orders"),
        ("trino://db/hive/raw/orders", "trino://db:8080", "hive.raw.orders"),
        ("snowflake://org-a/DW/RAW/ORDERS", "snowflake://org-a", "DW.RAW.ORDERS"),
        ("bigquery://project/raw/orders", "bigquery", "project.raw.orders"),
        ("kafka://broker:9092/orders", "kafka://broker:9092", "orders"),
        ("sftp://nas/in.csv", "file://nas:22", "in.csv"),
        ("x-own://system/thing", "x-own://system", "thing"),
    ],
)
def test_a_uri_has_the_name_that_its_provider_gives(uri, namespace, name):
    assert dataset_name(uri) == (namespace, name)


@pytest.mark.parametrize("host", ["fd00::a:1", "[FD00::A:1]", "fd00%3A%3Aa%3A1", "%5Bfd00%3A%3Aa%3A1%5D"])
def test_an_ipv6_server_has_one_namespace(host):
    assert database_namespace(f"postgres://{host}:5432") == "postgres://fd00::a:1:5432"


@pytest.mark.parametrize("namespace", ["postgres://Db:5432", "postgres://%2Frun:5432", "duckdb:///A:b:1", "bigquery"])
def test_any_other_namespace_stays(namespace):
    assert database_namespace(namespace) == namespace
