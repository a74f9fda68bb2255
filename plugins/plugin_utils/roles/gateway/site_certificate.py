"""The gateway's certificate from gateway_tls, in the order that nginx needs."""

from __future__ import annotations

import ssl
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from ...inventory.hosts import Host

if TYPE_CHECKING:
    from cryptography.x509 import Certificate


def pem(host: Host) -> str | None:
    """The server's certificate, then each one's issuer, then the key."""
    block = host["gateway_tls"]
    if bool(block["cert"]) != bool(block["key"]):
        host.fault("gateway_tls needs both cert and key.")
    if not (block["cert"] and block["key"]):
        return None
    host.certificates("gateway_tls.ca_cert", block["ca_cert"])
    chain, key = host.certificates("gateway_tls.cert", block["cert"]), host.read("gateway_tls.key", block["key"])
    return _ordered(host, chain, key) + key if chain and key else None


def _ordered(host: Host, chain: str, key: str) -> str:
    # ansible-core depends on cryptography, but loading it costs more than most plays need.
    from cryptography import x509
    from cryptography.hazmat.primitives.serialization import Encoding, load_pem_private_key

    block = host["gateway_tls"]
    try:
        public = load_pem_private_key(key.encode(), None).public_key()
    except (ValueError, TypeError):
        public = None
    texts = [text + ssl.PEM_FOOTER for text in chain.split(ssl.PEM_FOOTER)[:-1]]
    given = dict.fromkeys(x509.load_pem_x509_certificate(text.encode()) for text in texts)
    # Of a renewed certificate and its predecessor, the valid one is taken.
    rest = sorted(given, key=lambda certificate: bool(_out_of_date(certificate)))
    path = [certificate for certificate in rest if certificate.public_key() == public][:1]
    if not path:
        host.fault(f"gateway_tls.key names {block['key']}, which is not the unencrypted key of gateway_tls.cert.")
        return chain
    while path[-1].issuer != path[-1].subject and (
        issuers := [
            certificate for certificate in rest if certificate.subject == path[-1].issuer and certificate not in path
        ]
    ):
        path.append(issuers[0])
    for certificate in path:
        if cause := _out_of_date(certificate):
            name = certificate.subject.rfc4514_string() or "the server"
            host.fault(f"gateway_tls.cert names {block['cert']}, whose certificate of {name} {cause}.")
    # Clients that trust another root may need the others, such as a cross-signed one.
    path += [certificate for certificate in rest if certificate not in path and not _out_of_date(certificate)]
    return "".join(certificate.public_bytes(Encoding.PEM).decode() for certificate in path)


def _out_of_date(certificate: Certificate) -> str | None:
    start, end = (_time(certificate, name) for name in ("not_valid_before", "not_valid_after"))
    now = datetime.now(UTC)
    if now < start:
        return f"is not valid before {start:%Y-%m-%d %H:%M} UTC. Wait until then, or check this machine's clock"
    return f"expired on {end:%Y-%m-%d %H:%M} UTC. Renew it" if end < now else None


def _time(certificate: Certificate, name: str) -> datetime:
    # cryptography 42 added the names with _utc, and deprecated the others.
    time: datetime = getattr(certificate, f"{name}_utc", None) or getattr(certificate, name)
    return time.replace(tzinfo=UTC)
