"""The host's CA, validated by real TLS handshakes. Time passes by issuing in the past and renewing now."""

import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest

from lineage_agent import certificates

NAME = "lineage.example.com"


@pytest.fixture
def ensure(tmp_path):
    def ensure(names=(NAME,), generation=1, days_ago=0, **more):
        now = datetime.now(UTC) - timedelta(days=days_ago)
        result = certificates.ensure(names and list(names), generation, folder=tmp_path, group=None, now=now, **more)
        return [path.rpartition("/")[2] for path in result["paths"]]

    return ensure


@pytest.fixture
def ca(tmp_path):
    return lambda: (tmp_path / "ca.pem").read_text()


@pytest.fixture
def handshake(tmp_path):
    def handshake(trusted, name=NAME):
        """What a strict client says against the host's certificate, or None."""
        server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        server.load_cert_chain(tmp_path / "host.pem")
        client = ssl.create_default_context(cadata=trusted)
        client.verify_flags |= ssl.VERIFY_X509_STRICT
        up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
        ends = client.wrap_bio(down, up, server_hostname=name), server.wrap_bio(up, down, server_side=True)
        try:
            for end in ends * 3:
                with suppress(ssl.SSLWantReadError):
                    end.do_handshake()
        except ssl.SSLCertVerificationError as error:
            return error.verify_message
        ends[0].write(b"hello")
        assert ends[1].read() == b"hello"
        return None

    return handshake


def test_a_certificate_is_issued_once_for_its_names_alone(ensure, ca, handshake, tmp_path):
    names = [NAME, "192.0.2.7", "2001:db8::7"]
    assert ensure(names, check_mode=True) == ["authority.pem", "ca.pem", "host.pem"]
    assert list(tmp_path.iterdir()) == []
    ensure(names)
    assert ensure(names) == []
    assert [handshake(ca(), name) for name in names] == [None] * 3
    assert "mismatch" in handshake(ca(), "other.example.com")
    modes = {path.name: path.stat().st_mode & 0o777 for path in tmp_path.iterdir()}
    assert modes == {"authority.pem": 0o600, "ca.pem": 0o644, "host.pem": 0o640}
    assert "PRIVATE" not in ca()


def test_a_new_name_keeps_the_ca(ensure, ca, handshake):
    ensure()
    assert ensure(["new.example.com"]) == ["host.pem"]
    assert handshake(ca(), "new.example.com") is None


@pytest.mark.parametrize(("age", "renewed"), [(270, []), (280, ["host.pem"])])
def test_the_timer_renews_in_the_last_90_days(ensure, ca, handshake, age, renewed):
    ensure(generation=3, days_ago=age)
    assert ensure(None, None) == renewed
    assert handshake(ca()) is None


def test_clients_with_the_ca_from_before_its_renewal_go_on(ensure, ca, handshake):
    ensure(days_ago=1900)
    old = ca()
    assert "expired" in handshake(old)
    assert ensure(None, None) == ["authority.pem", "ca.pem", "host.pem"]
    assert (handshake(old), handshake(ca())) == (None, None)


def test_a_new_generation_verifies_under_the_one_before_and_no_older(ensure, ca, handshake):
    trusted = []
    for generation in (1, 2, 3):
        ensure(generation=generation, days_ago=300)
        trusted.append(ca())
    assert [handshake(pem) is None for pem in trusted] == [False, True, True]
    assert ensure(None, None) == ["host.pem"]
    assert [handshake(pem) is None for pem in trusted] == [False, True, True]


def test_a_crash_between_two_files_is_mended(ensure, ca, handshake, tmp_path):
    ensure()
    old = {name: (tmp_path / name).read_text() for name in ("ca.pem", "host.pem")}
    ensure(generation=2)
    for name, text in old.items():
        (tmp_path / name).write_text(text)
    assert ensure(None, None) == ["ca.pem", "host.pem"]
    assert (handshake(old["ca.pem"]), handshake(ca())) == (None, None)
