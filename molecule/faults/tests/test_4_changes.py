"""Changes to a running installation: new keys and passwords, company login, and Marquez's host away."""

import json
import secrets
from base64 import urlsafe_b64encode

import pytest
from cryptography.fernet import Fernet

from stack import Airflow, wait_for

FERNET_KEY = urlsafe_b64encode(secrets.token_bytes(32)).decode()
_SLAPD = """
include /etc/ldap/schema/core.schema
include /etc/ldap/schema/cosine.schema
include /etc/ldap/schema/inetorgperson.schema
modulepath /usr/lib/ldap
moduleload back_mdb
moduleload memberof
TLSCertificateFile /srv/ldap/cert.pem
TLSCertificateKeyFile /srv/ldap/key.pem
database mdb
maxsize 10000000
suffix dc=example,dc=com
directory /srv/ldap
rootdn cn=admin,dc=example,dc=com
rootpw bind-password
overlay memberof
"""
_DIRECTORY = """
dn: dc=example,dc=com
objectClass: domain

dn: uid=grace,dc=example,dc=com
objectClass: inetOrgPerson
cn: grace
sn: Example
mail: grace@example.com
userPassword: her-password
memberOf: cn=operators,dc=example,dc=com
"""


@pytest.fixture(scope="module")
def ldap(stack, tmp_path_factory):
    """OpenLDAP on the loopback of Airflow's host."""
    stack.write("flow", "/srv/ldap/slapd.conf", _SLAPD)
    stack.write("flow", "/srv/ldap/directory.ldif", _DIRECTORY)
    stack.run(
        "flow",
        "systemctl mask slapd && apt-get update -qq"
        " && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends slapd"
        " && cd /srv/ldap && openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem"
        " -subj /CN=directory -addext subjectAltName=IP:127.0.0.1 && slapadd -f slapd.conf -l directory.ldif"
        " && systemd-run /usr/sbin/slapd -d 0 -f /srv/ldap/slapd.conf -h ldap://127.0.0.1:3890",
    )
    ca_cert = tmp_path_factory.mktemp("ldap") / "ca.pem"
    ca_cert.write_text(stack.run("flow", "cat /srv/ldap/cert.pem"))
    return {
        "url": "ldap://127.0.0.1:3890",
        "ca_cert": str(ca_cert),
        "search_base": "dc=example,dc=com",
        "bind_user": "cn=admin,dc=example,dc=com",
        "bind_password": "bind-password",
        "roles": {"cn=operators,dc=example,dc=com": "Op"},
    }


@pytest.fixture(scope="module")
def changes(ldap):
    return {
        "gateway_token_generation": 2,
        "tls_generation": 2,
        "airflow_fernet_key": FERNET_KEY,
        "airflow_database": {"password": "a new one"},
        "marquez_database": {"password": "another ${one}"},
        "airflow_ldap": ldap,
        "airflow_prune": ["pools"],
    }


def test_airflow_changes_while_marquez_host_is_away(stack, changes):
    airflow = Airflow(stack, "flow")
    airflow.call("POST", "/variables", {"key": "by_hand", "value": "stays"})
    airflow.call("POST", "/pools", {"name": "by_hand", "slots": 1})
    token = stack.run("flow", "cat /etc/lineage-stack/relays/marquez/token")
    rule = "INPUT -p tcp -m multiport --dports 22,5443 -j REJECT --reject-with tcp-reset"
    stack.run("graph", f"iptables -I {rule}")
    try:
        play = stack.play("site", variables=changes, fails=True)
        assert stack.play("site", "--limit=flow", "--tags=lineage", variables=changes).changed == 0
    finally:
        stack.run("graph", f"iptables -D {rule}")
    assert "deployed, lineage unproven" in play.text
    assert stack.run("flow", "cat /etc/lineage-stack/relays/marquez/token") == token
    assert "a%20new%20one" in stack.run("flow", "cat /etc/airflow/secrets/sql_alchemy_conn")


def test_stored_secrets_open_with_the_new_fernet_key_alone(stack):
    rows = json.loads(stack.airflow_sql("flow", "SELECT json_object_agg(key, val) FROM variable"))
    assert {key: Fernet(FERNET_KEY).decrypt(value) for key, value in rows.items()} == {
        "kept": b"a secret",
        "by_hand": b"stays",
    }


def test_only_the_kind_that_was_asked_for_is_pruned(stack):
    assert stack.airflow_sql("flow", "SELECT pool FROM slot_pool") == "default_pool"


def test_ldap_user_logs_in_with_the_groups_role(stack):
    airflow = Airflow(stack, "flow")
    assert not airflow.login("grace", "wrong")
    assert wait_for("the login", lambda: airflow.login("grace", "her-password"), 10)
    roles = "SELECT name FROM ab_role r JOIN ab_user_role ON role_id = r.id JOIN ab_user u ON user_id = u.id"
    assert "Op" in stack.airflow_sql("flow", f"{roles} WHERE username = 'grace'").split()


def test_next_play_changes_marquez_password_and_proves_lineage(stack, changes):
    stored = int(stack.marquez_sql("graph", "SELECT count(*) FROM lineage_events"))
    assert "Lineage works" in stack.play("site", "--tags=marquez,verify", variables=changes).text
    assert stack.secret("graph", "marquez_db_password") == "another ${one}"
    assert int(stack.marquez_sql("graph", "SELECT count(*) FROM lineage_events")) > stored
