"""The agent's parts that run inside Airflow, under each Airflow that has a lock and on a real PostgreSQL."""

import json
import shutil
import socket
from contextlib import suppress
from pathlib import Path

import issuer
import pytest
from real_airflow import ADMIN, Airflow

from ansible_collections.lineage.stack.plugins.plugin_utils.roles.airflow import config, login, provider

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
FILES = ROOT / "roles/airflow/files"
OIDC = {"issuer": issuer.URL, "client_id": "airflow", "client_secret": "x", "roles": {"data": "Op"}}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listens(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


@pytest.fixture(scope="module")
def airflow(release, postgresql_socket, tmp_path_factory):
    return Airflow(release, tmp_path_factory.mktemp("home"), postgresql_socket)


def without_roles(airflow):
    airflow.declare()
    airflow.sql("TRUNCATE ab_role, ab_permission CASCADE")


def test_airflow_reads_what_was_written_without_it(airflow):
    without_roles(airflow)
    airflow.declare(
        users=[{"username": "ada", "password": "one", "roles": ["Op"]}],
        connections=[
            {"id": "a", "type": "http", "password": "h1dden %s é", "extra": {"k": "h1dden"}},
            {"id": "b", "type": "http", "password": "old", "extra": {"k": "old"}},
        ],
        variables={"a": "h1dden 'é'", "b": "old"},
        pools=[{"name": "small", "slots": 1}],
    )
    assert airflow.sql("TABLE ab_permission_view_role") == [], "Airflow was loaded"
    assert "h1dden" not in str(airflow.sql("TABLE connection") + airflow.sql("TABLE variable"))
    content = {
        "users": [{"username": "ada", "password": "two", "email": "ada@example.com", "roles": ["User", "Viewer"]}],
        "connections": [
            {"id": "a", "type": "http", "password": "h1dden %s é", "extra": {"k": "h1dden"}},
            {"id": "b", "type": "ftp", "port": 21},
        ],
        "variables": {"a": "h1dden 'é'", "b": ""},
        "pools": [{"name": "small", "slots": 2}],
    }
    assert airflow.declare(**content) == [
        f"change {x}" for x in ("user ada", "connection b", "variable b", "pool small")
    ]
    assert airflow.ask(HERE / "read_content.py", {"username": "ada", "password": "two"}) == {
        "user": [True, "ada@example.com", True],
        "roles": {"User": True, "Viewer": True},
        "connections": {"a": ["http", None, "h1dden %s é", '{"k": "h1dden"}'], "b": ["ftp", 21, None, None]},
        "variables": content["variables"],
        "pools": {"small": 2},
    }
    assert airflow.declare(**content) == []


def test_roles_get_their_permissions_at_once_if_the_webserver_will_not_give_them(airflow, tmp_path, monkeypatch):
    without_roles(airflow)
    (tmp_path / "airflow.cfg").write_text("[fab]\nupdate_fab_perms = False\n")
    monkeypatch.setitem(airflow.env, "AIRFLOW_CONFIG", str(tmp_path / "airflow.cfg"))
    airflow.declare(users=[{"username": "ada", "roles": ["Op"]}])
    assert airflow.sql("SELECT 1 FROM ab_permission_view_role JOIN ab_role r ON r.id = role_id WHERE name = 'Op'")


def test_content_that_cannot_be_written_is_named_and_changes_nothing(airflow):
    airflow.declare()
    with pytest.raises(AssertionError, match=r"gives ada the role Chief\. The roles are: .*Viewer"):
        airflow.declare(users=[{"username": "ada", "roles": ["Chief"]}])
    with pytest.raises(AssertionError, match="Cannot add connection long: value too long"):
        airflow.declare(users=[{"username": "ada"}], connections=[{"id": "long", "type": "x" * 600}])
    assert airflow.sql("SELECT 1 FROM ab_user WHERE username = 'ada'") == []


def test_retention_deletes_old_history(airflow, tmp_path):
    airflow.sql("INSERT INTO log (dttm, event) VALUES (now() - interval '9 days', 'old'), (now(), 'new')")
    (tmp_path / "sql_alchemy_conn").write_text(airflow.env["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"])
    script = f"""
from pathlib import Path
from {ADMIN} import retention
retention.paths.AIRFLOW_SECRETS, retention.paths.AIRFLOW_COMMAND = Path("{tmp_path}"), "{airflow.release}/bin/airflow"
raise SystemExit(retention.clean(7, dry_run=False))"""
    assert airflow.run("-c", script).endswith(": 1 of log\n")
    assert airflow.sql("SELECT event FROM log WHERE event IN ('old', 'new')") == [("new",)]


def test_what_was_declared_goes_when_it_is_removed_and_what_was_made_by_hand_stays(airflow):
    admin = {"username": "admin", "password": "x", "email": "admin@example.com", "roles": ["Admin"]}
    airflow.declare(
        users=[admin, {"username": "ada"}],
        connections=[{"id": "shop", "type": "http"}],
        variables={"old": "1"},
        pools=[{"name": "small", "slots": 1}, {"name": "default_pool", "slots": 5}],
    )
    airflow.sql("INSERT INTO variable (key, val, is_encrypted) VALUES ('by_hand', '1', false)")
    airflow.sql(
        "INSERT INTO ab_user (id, first_name, last_name, username, email, created_by_fk) "
        "SELECT 999, 'b', 'o', 'bo', 'bo@example.com', id FROM ab_user WHERE username = 'admin'"
    )
    renamed = [admin | {"username": "chief"}]
    gone = {f"delete {name}" for name in ("user admin", "user ada", "connection shop", "variable old", "pool small")}
    assert set(airflow.declare(users=renamed, check_mode=True)) == {"add user chief", *gone}
    assert set(airflow.declare(users=renamed)) == {"add user chief", *gone}
    assert airflow.sql("SELECT username FROM ab_user ORDER BY 1") == [("bo",), ("chief",)]

    airflow.sql("INSERT INTO variable (key, val, is_encrypted) VALUES ('old', 'made again by hand', false)")
    assert airflow.declare(users=renamed) == []
    assert airflow.sql("SELECT key FROM variable ORDER BY 1") == [("by_hand",), ("old",)]


@pytest.fixture(scope="module")
def logins(airflow, tmp_path_factory):
    folder = tmp_path_factory.mktemp("login")
    local = {"password": "local", "roles": ["Admin"]}
    airflow.declare(
        users=[{"username": "grace", "email": "grace@example.com", **local}, {"username": "lineage-verify", **local}]
    )
    people = [
        {"sub": "plain", "email": "plain@example.com", "groups": ["data"]},
        {"sub": "namesake", "email": "grace@example.com"},
        {"sub": "refused", "groups": "data"},
    ]
    passwords = [(name, word) for name in ("grace", "lineage-verify") for word in ("local", "in-ldap")]
    with issuer.start(folder) as server, pytest.MonkeyPatch.context() as patch:
        patch.setattr(login.platform, "TRUST_STORE", str(folder / "ca.pem"))
        host = airflow.host(airflow_oidc=OIDC, stack_proxy=f"http://127.0.0.1:{server.server_port}")
        (folder / "login.json").write_text(json.dumps(login.flask_settings(host)))
        script = shutil.copy(FILES / "webserver_config.py", folder)
        env = {f"AIRFLOW__{'WEBSERVER' if airflow.is_2 else 'FAB'}__CONFIG_FILE": script}
        if airflow.is_2:
            env["AIRFLOW__API__AUTH_BACKENDS"] = config.options(host)["api", "auth_backends"]
        try:
            yield airflow.ask(HERE / "log_in.py", {"people": people, "passwords": passwords * airflow.is_2}, **env)
        finally:
            server.shutdown()


def test_oidc_works_behind_a_ca_and_a_proxy_with_a_taken_address_and_without_userinfo(airflow, logins):
    assert logins["logged_in"] == [True] * 3
    assert logins["redirect_uri"] == "http://localhost/oauth-authorized/oidc"
    users = airflow.sql(
        "SELECT username, first_name, email, array_agg(r.name::text ORDER BY r.name) FROM ab_user u "
        "JOIN ab_user_role ON user_id = u.id JOIN ab_role r ON role_id = r.id "
        "WHERE username LIKE 'oidc%' GROUP BY u.id ORDER BY 1"
    )
    assert users == [
        ("oidc_namesake", "Asked", "oidc_namesake@email.notfound", ["Public"]),
        ("oidc_plain", "Asked", "plain@example.com", ["Op", "Public"]),
        ("oidc_refused", "", "oidc_refused@email.notfound", ["Op", "Public"]),
    ]


def test_under_company_login_only_the_verifiers_local_password_opens_airflow_2s_api(airflow, logins):
    if not airflow.is_2:
        pytest.skip("The scenario faults covers Airflow 3")
    assert [name for name, status in logins["api"].items() if status == 200] == ["lineage-verify:local"]
    assert [name for name, status in logins["ldap"].items() if status == 200] == [
        "grace:in-ldap",
        "lineage-verify:local",
    ]


def test_the_import_test_names_what_is_broken(airflow, tmp_path):
    for name, text in {
        "dags/helper.py": "NAME = 'good'",
        "dags/good.py": "import helper\nfrom airflow import DAG\ndag = DAG(helper.NAME, schedule=None)",
        "dags/bad.py": "from airflow import DAG\nimport missing",
        "plugins/worse.py": "import missing",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    env = {f"AIRFLOW__CORE__{name.upper()}_FOLDER": str(tmp_path / name) for name in ("dags", "plugins")}
    answer = airflow.ask(f"{ADMIN}.import_test", {"variables": {}, "connections": []}, **env)
    assert (answer["dags"], {Path(name).name for name in answer["errors"]}) == (["good"], {"bad.py", "worse.py"})


READS_AS_IT_IS_PARSED = """
from airflow import DAG
from airflow.hooks.base import BaseHook
from airflow.models import Variable

Variable.set("cache", "kept")
shop = BaseHook.get_connection("shop")
assert (shop.password, shop.port, shop.extra_dejson) == ("p@ss/w$rd", 5432, {"sslmode": "require"})
names = [Variable.get("team"), Variable.get("Team", default_var="unset"), Variable.get("cache")]
dag = DAG("_".join(names), schedule=None)
"""


@pytest.mark.parametrize("live", [True, False], ids=["beside a database", "on a new host"])
def test_the_import_test_offers_variables_and_connections_and_writes_none(airflow, tmp_path, live):
    (tmp_path / "reads.py").write_text(READS_AS_IT_IS_PARSED)
    (tmp_path / "misses.py").write_text("from airflow.models import DAG, Variable\nVariable.get('mistyped')")
    env = {"AIRFLOW__CORE__DAGS_FOLDER": str(tmp_path)}
    if not live:
        env["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"] = f"postgresql+psycopg2://postgres@/none?host={tmp_path}"
    shop = {"id": "shop", "type": "postgres", "port": 5432, "password": "p@ss/w$rd", "extra": {"sslmode": "require"}}
    answer = airflow.ask(f"{ADMIN}.import_test", {"variables": {"team": "shop"}, "connections": [shop]}, **env)
    assert answer["dags"] == ["shop_unset_kept"], answer
    assert ["mistyped" in error.splitlines()[-1] for error in answer["errors"].values()] == [True]
    assert airflow.sql("SELECT key FROM variable WHERE key IN ('cache', 'team')") == []


def test_task_logs_travel_over_tls_between_hosts_that_share_the_key(airflow, tmp_path):
    (tmp_path / "a.log").write_text("written far away")
    shutil.copy(FILES / "lineage_stack_logs.py", tmp_path)
    port = free_port()
    env = {
        "LINEAGE_STACK_LOG_TLS": "1",
        "LINEAGE_STACK_ADDRESS": "127.0.0.1",
        "AIRFLOW__CORE__HOSTNAME_CALLABLE": f"{ADMIN}.address.hostname",
        "AIRFLOW__CORE__PLUGINS_FOLDER": str(tmp_path),
        "AIRFLOW__LOGGING__BASE_LOG_FOLDER": str(tmp_path),
        "AIRFLOW__LOGGING__TRIGGER_LOG_SERVER_PORT": str(port),
    }
    other_key = {name: "another" * 10 for name in airflow.env if name.endswith("SECRET_KEY")}
    urls = [f"http://{name}:{port}/log/a.log" for name in ("127.0.0.1", "localhost")]

    def fetch(**more):
        return airflow.ask(HERE / "fetch_log.py", {"urls": urls}, **env | more)["found"]

    with airflow.service("triggerer", until=lambda: listens(port), **env):
        assert fetch() == [f"https://127.0.0.1:{port}/log/a.log written far away", "SSLError"]
        assert fetch(**other_key) == ["SSLError"] * 2
        assert fetch(LINEAGE_STACK_LOG_TLS="") == ["ConnectionError"] * 2


def test_the_workers_leave_the_schedulers_connection_open(airflow):
    server_process = airflow.ask(HERE / "start_workers.py", {})
    assert server_process["after"] == server_process["before"]


def test_no_event_of_airflow_2_holds_a_secret(airflow, tmp_path):
    if not airflow.is_2:
        pytest.skip("The scenario default covers Airflow 3")
    (tmp_path / "dags").mkdir()
    shutil.copy(ROOT / "molecule/default/code/dags/leaky.py", tmp_path / "dags")
    file = tmp_path / "events.jsonl"
    file.touch()
    host = airflow.host(airflow_lineage={"file": str(file)})
    env = {
        "AIRFLOW__CORE__DAGS_FOLDER": str(tmp_path / "dags"),
        "AIRFLOW__OPENLINEAGE__TRANSPORT": json.dumps(provider.client_config(host, {})["config"]["transport"]),
        "AIRFLOW__OPENLINEAGE__CUSTOM_RUN_FACETS": provider.provider_options(host, []).get("custom_run_facets", ""),
        "AIRFLOW__OPENLINEAGE__EXTRACTORS": provider.provider_options(host, [])["extractors"],
        "AIRFLOW__OPENLINEAGE__EXECUTION_TIMEOUT": "60",
    }
    own = {"host": airflow.login["host"], "schema": airflow.login["dbname"], "login": "postgres"}
    airflow.declare(
        variables={"api_secret": "h1dden-variable"},
        connections=[
            {"id": "remote", "type": "http", "password": "h1dden-connection"},
            {"id": "lineage_canary", "type": "postgres", **own},
        ],
    )
    conf = {"db_password": "h1dden-conf", "pin": "h1dden-param", "to": "ftp://u:h1dden-url@h/x", "region": "north"}
    airflow.run("-m", "airflow", "dags", "reserialize", **env)
    airflow.run("-m", "airflow", "dags", "trigger", "leaky", "--conf", json.dumps(conf), **env)

    def events():
        return [json.loads(line) for line in file.read_text().split("\n")[:-1]]

    with airflow.service("scheduler", "--skip-serve-logs", until=lambda: len(events()) >= 6, **env):
        found = {(event["job"]["name"], event["eventType"]): event for event in events()}
    assert "h1dden" not in json.dumps(list(found.values()))
    assert "'***' AS token_count" in found["leaky.refresh_token", "COMPLETE"]["job"]["facets"]["sql"]["query"]
    assert found["leaky.fail", "FAIL"]["run"]["facets"]["errorMessage"]["message"] == "refused ***"
    start = found["leaky", "START"]
    assert start["run"]["facets"]["airflowDagRun"]["dagRun"]["conf"]["region"] == "north"
    assert start["job"]["facets"]["airflow"]["tasks"]["refresh_token"]["operator"].endswith("SQLExecuteQueryOperator")
