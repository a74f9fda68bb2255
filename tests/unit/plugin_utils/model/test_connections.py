"""What a connection and the spool's variables become on the relay's command line."""

import pytest

TOKEN = {"token": "abc"}
READER = {"type": "marquez", "reader": {"username": "u", "password": "p"}}


def using(connection):
    return {"openlineage_connections": {"catalog": connection}, "airflow_lineage": {"connection": "catalog"}}


def command(validated):
    return validated.view("openlineage", "with_access", gateway={})["units"][0]["command"]


@pytest.mark.parametrize(
    "connection",
    [
        {"url": "https://om.example.com", "endpoint": "/api/v1/openlineage/lineage"},
        {"url": "https://om.example.com/api/v1/openlineage/lineage"},
        {"host": "om.example.com", "scheme": "https", "endpoint": "api/v1/openlineage/lineage"},
    ],
)
def test_openmetadatas_path_reaches_the_relay(accept, connection):
    words = command(accept(using(connection)))
    url, endpoint = (words[words.index(option) + 1] for option in ("--url", "--endpoint"))
    assert (url.removesuffix(":443"), endpoint) == ("https://om.example.com", "/api/v1/openlineage/lineage")


@pytest.mark.parametrize("login", [TOKEN, READER])
def test_a_login_over_plain_http_needs_loopback_or_the_word(validate, accept, login):
    remote = {"url": "http://catalog.example.com"} | login
    (fault,) = validate(using(remote)).faults
    assert "allow_http: true" in fault
    assert "--allow-http" in command(accept(using(remote | {"allow_http": True})))
    assert "--allow-http" not in command(accept(using(remote | {"url": "http://127.0.0.1:8585"})))


def test_the_spool_has_a_fixed_limit_only_if_one_is_set(accept):
    assert "--max-bytes" not in command(accept())
    chosen = {"openlineage_spool_max_mb": 1, "openlineage_keep_days": 3, "openlineage_keep_max_mb": 2}
    assert "--keep-days 3 --max-bytes 1048576 --keep-bytes 2097152" in " ".join(map(str, command(accept(chosen))))


def test_the_senders_can_be_limited(accept):
    assert "--max-senders" not in command(accept())
    assert "--max-senders 2" in " ".join(map(str, command(accept({"openlineage_max_senders": 2}))))


def test_delivered_events_are_kept_for_two_days_at_least(validate):
    (fault,) = validate({"openlineage_keep_days": 1}).faults
    assert "openlineage_keep_days is 1" in fault


@pytest.mark.parametrize("layout", ["single", "apart"])
def test_only_the_stacks_own_marquez_gets_a_resend(accept, layout):
    variables = using({"url": "https://marquez.example.com"}) | {
        "airflow_lineage": {"connection": ["catalog", "marquez"]}
    }
    assert accept(variables, layout).view("openlineage", "resend")["spools"] == ["/var/spool/lineage/marquez"]


def test_a_host_without_producers_wants_no_relay(accept):
    validated = accept(groups="apart")
    wanted = [validated.view("openlineage", "retirement", host)["wanted"] for host in ("one", "lineage")]
    assert wanted == [["marquez"], []]
