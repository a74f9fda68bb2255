"""gateway_tls, as certificates come from a CA."""

import ssl
from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

KEYS = {name: ec.generate_private_key(ec.SECP256R1()) for name in ("root", "middle", "site")}
PEM = serialization.Encoding.PEM


def issue(name, issuer, days=(-1, 30)):
    subject, signer = (x509.Name.from_rfc4514_string(f"CN={common}") for common in (name, issuer))
    start, end = (datetime.now(UTC) + timedelta(days=offset) for offset in days)
    builder = x509.CertificateBuilder(signer, subject, KEYS[name].public_key(), x509.random_serial_number())
    builder = builder.not_valid_before(start).not_valid_after(end)
    return builder.sign(KEYS[issuer], hashes.SHA256()).public_bytes(PEM).decode()


SITE, MIDDLE, ROOT = issue("site", "middle"), issue("middle", "root"), issue("root", "root")


@pytest.fixture
def given(validate, tmp_path):
    def given(*chain):
        key = KEYS["site"].private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        (tmp_path / "key").write_bytes(key)
        (tmp_path / "cert").write_text("".join(chain))
        files = {name: str(tmp_path / name) for name in ("cert", "key")}
        return validate({"gateway_enabled": True, "gateway_tls": files})

    return given


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_a_chain_in_any_order_is_served_from_the_sites_certificate_up(given, order, tmp_path):
    validated = given(*((SITE, MIDDLE, ROOT)[place] for place in order))
    assert validated.faults == []
    served = validated.view("gateway")["own_certificate"]
    assert served.startswith(SITE + MIDDLE + ROOT)
    (tmp_path / "site.pem").write_text(served)
    ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(tmp_path / "site.pem")


@pytest.mark.parametrize(
    ("chain", "cause"),
    [
        ([issue("site", "middle", (-9, -1)), MIDDLE], "CN=site expired on"),
        ([issue("site", "middle", (1, 9)), MIDDLE], "CN=site is not valid before"),
        ([SITE, issue("middle", "root", (-9, -1))], "CN=middle expired on"),
    ],
    ids=["expired", "early", "intermediate"],
)
def test_a_certificate_outside_its_dates_is_refused_with_that_cause(given, chain, cause):
    (fault,) = given(*chain).faults
    assert cause in fault


def test_an_expired_predecessor_in_the_file_is_left_out(given):
    validated = given(issue("middle", "root", (-9, -1)), SITE, MIDDLE)
    assert validated.faults == []
    assert validated.view("gateway")["own_certificate"].startswith(SITE + MIDDLE + "-----BEGIN PRIVATE KEY")
