import copy
import json
import random
import shlex
import urllib.parse
from pathlib import Path

import pytest

from lineage_agent.base.masking import is_secret_name, mask_event, mask_text, secrets_in

RECORDED = Path(__file__).parents[3] / "tests/data/airflow-events.jsonl"


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("postgres://etl:hunter2@db/x", "postgres://***@db/x"),
        ("postgres://me@corp:hun@ter2@db/x", "postgres://***@db/x"),
        ("postgres://etl:hun/ter2@db/x", "postgres://***@db/x"),
        ("redis://:hunter2@a,redis://:hunter2@b", "redis://***@a,redis://***@b"),
        ("https://hunter2@git/x", "https://***@git/x"),
        ("host=db password=hunter2 user=etl", "host=db password=*** user=etl"),
        ("PGPASSWORD='hun ter2' psql", "PGPASSWORD='***' psql"),
        ("GET /x?a=1&api_key=hunter2&b=2", "GET /x?a=1&api_key=***&b=2"),
        ("https://b/x?X-Amz-Signature=hunter2&sig=hunter2", "https://b/x?X-Amz-Signature=***&sig=***"),
        ("Uid=etl;Pwd={hun;ter2};Db=x", "Uid=etl;Pwd=***;Db=x"),
        ("""{'db_password': 'it\\'s', "token":"a b"}""", """{'db_password': '***', "token":"***"}"""),
        (r'"{\"password\": \"hunter2\", \"a\": 1}"', r'"{\"password\": \"***\", \"a\": 1}"'),
        ("Authorization: Bearer hunter2 was refused", "Authorization: *** was refused"),
        ("ALTER ROLE etl PASSWORD 'it''s' LOGIN", "ALTER ROLE etl PASSWORD '***' LOGIN"),
        ("WHERE token = 'hunter2'", "WHERE token = '***'"),
        ("mysql --password hunter2 shop", "mysql --password *** shop"),
    ],
)
def test_logins_and_pairs_are_masked(text, masked):
    assert mask_text(text) == masked
    assert mask_text(masked) == masked


@pytest.mark.parametrize(
    "text",
    [
        "https://host:8080/users/ann@example.com",
        "abfss://raw@lake.dfs.core.windows.net/x",
        '{"url":"http://host","mail":"ann@example.com"}',
        "SELECT token::text, token_count=1 FROM a JOIN b ON a.token = b.token",
        'password authentication failed for user "etl"',
        "unexpected token ')'",
    ],
)
def test_other_text_stays(text):
    assert mask_text(text) == text


SPELLINGS = (
    str,
    repr,
    json.dumps,
    shlex.quote,
    urllib.parse.quote,
    urllib.parse.quote_plus,
    lambda secret: repr(secret.encode()),
    lambda secret: secret.replace("'", "''"),
    lambda secret: repr("a = '" + secret.replace("'", "''") + '\' AND "b"'),
)


@pytest.mark.parametrize("spell", SPELLINGS)
def test_a_known_secret_is_masked_however_it_is_escaped(spell):
    chance = random.Random(1)
    for _ in range(100):
        secret = "HEAD" + "".join(chance.choices("a'\"\\ /%+@\n\té$", k=6)) + "TAIL"
        masked = mask_text(f"before {spell(secret)} after", [secret])
        assert "HEAD" not in masked and "TAIL" not in masked, secret
        assert masked.startswith("before ") and masked.endswith(" after")


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("LINE 1: SELECT nope, 'correct-hor...", "LINE 1: SELECT nope, '***..."),
        ("LINE 1: ...ery-staple' AND nope", "LINE 1: ...***' AND nope"),
        ("LINE 1: ...horse-battery...", "LINE 1: ...***..."),
        ("'correct ... (9 characters truncated) ... staple'", "'*** ... (9 characters truncated) ... ***'"),
        ("Waiting... done", "Waiting... done"),
    ],
)
def test_a_known_secret_is_masked_where_it_was_cut_short(text, masked):
    assert mask_text(text, ["correct-horse-battery-staple"]) == masked


def test_names_of_secrets():
    assert all(map(is_secret_name, ["db_password", "flower_basic_auth", "transport.auth.apiKey", "AWS_SECRET_ID"]))
    assert not any(map(is_secret_name, ["partition_key", "author", "passed", "namespace"]))


def test_values_of_secret_keys_go_and_columns_and_tasks_of_such_names_stay():
    source = {"namespace": "postgres://db", "name": "shop.secret.keys", "field": "password"}
    columns = {
        "columnLineage": {"fields": {"password": {"inputFields": [source]}, "conf": {"inputFields": [source]}}},
        "schema": {"fields": [{"name": "token_count", "type": "int4"}]},
        "dataQualityMetrics": {"columnMetrics": {"token": {"nullCount": 0}}},
    }
    conf = {"db_password": "x", "pin_token": 1234, "max_tokens": 5, "fields": {"secret": ["x"]}, "name": "postgres"}
    facets = {"airflowState": {"tasksState": {"renew_token": "success"}}, "airflowDagRun": {"dagRun": {"conf": conf}}}
    event = {"run": {"facets": facets}, "outputs": [source | {"facets": columns}]}
    before = copy.deepcopy(event)

    masked = mask_event(event, ["postgres", "keys"])

    assert event == before
    conf.update(db_password="***", pin_token="***", fields={"secret": ["***"]}, name="***")
    assert masked == event


@pytest.mark.parametrize(
    ("name", "masked"),
    [
        ("postgres://etl:hunter2@db:5432", "postgres://db:5432"),
        ("https://hunter2@api/x?page=1&api_key=hunter2", "https://api/x?page=1&api_key=***"),
        ("sqlserver://db;user=etl;password=hunter2", "sqlserver://db;user=etl;password=***"),
        ("exports/Kn0wn-S3cret/x", "exports/***/x"),
        ("c_password_is_a_word.dst", None),
        ("abfss://raw@lake.dfs.core.windows.net", None),
        ("events/token=eth/day=1", None),
        ("arn:aws:secretsmanager:eu:1:secret:shop", None),
    ],
)
def test_a_name_loses_only_what_cannot_be_part_of_it(name, masked):
    def event(name):
        symlinks = {"symlinks": {"identifiers": [{"namespace": name, "name": name}]}}
        return {"inputs": [{"namespace": name, "name": name, "facets": symlinks | {"dataSource": {"uri": name}}}]}

    assert mask_event(event(name), ["is_a_word", "Kn0wn-S3cret"]) == event(masked or name)


def test_airflows_events_stay_as_they_are():
    for event in map(json.loads, RECORDED.read_text().splitlines()):
        assert mask_event(event) == event


def test_secrets_are_found_by_key_and_in_urls():
    conf = {"a": [{"db_password": "one"}], "url": "pg://u:two@db", "token_type": "bearer", "secret": {"pin": 3}}
    assert list(secrets_in(conf)) == ["one", "two", "3"]


@pytest.mark.parametrize(
    "unit",
    ["x", " ", "://a:", "://", "@", "password", "password ", "token='", 'token=\\"', "token={", "?a", "hunte..."],
)
def test_repetitive_text_is_read_once(unit):
    """A rule that went back over such a text would not end."""
    text = "a://" + unit * (1_000_000 // len(unit)) + " '\n'\" a@b = pg://u:hunter2@db"
    assert "hunter2" not in json.dumps(mask_event({"name": text, "message": text, text: 1}, ["hunter2"]))
