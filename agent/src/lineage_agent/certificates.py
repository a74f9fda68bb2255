"""The host's private CA, and the certificate that it issues to the host's servers."""

import grp
import ipaddress
import socket
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from lineage_agent.base import files, paths
from lineage_agent.base.answer import serve

GROUP = "lineage-tls"
CA_LIFE, CA_RENEWAL = timedelta(days=3650), timedelta(days=1825)
HOST_LIFE, HOST_RENEWAL = timedelta(days=365), timedelta(days=90)

Key = ec.EllipticCurvePrivateKey
# A key with its certificate, and then the certificates that lead from that one to an earlier CA.
Bundle = tuple[Key, list[x509.Certificate]]


def ensure(
    names: list[str] | None = None,
    generation: int | None = None,
    check_mode: bool = False,
    folder: Path = paths.TLS,
    group: str | None = GROUP,
    now: datetime | None = None,
) -> dict[str, Any]:
    """Issues what is missing, different or near its end. Without names and generation, it keeps the present ones."""
    now = now or datetime.now(UTC)
    old_ca, old_host = _load(folder / "authority.pem"), _load(folder / "host.pem")
    ca = _authority(old_ca, generation, now)
    wanted = [_general_name(name) for name in names] if names else _names(old_host)
    host = old_host
    if not (host and _is_current(host, ca, wanted, now)):
        key = ec.generate_private_key(ec.SECP256R1())
        subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, "Lineage Stack host")])
        host = key, [_issue(subject, key, ca[1][0].subject, ca[0], now, wanted), *ca[1][1:]]
    # Each file is whole in itself, so a crash between two of them leaves nothing that the next call cannot mend.
    contents = {
        "authority.pem": (_pem(ca), 0o600),
        "ca.pem": (ca[1][0].public_bytes(serialization.Encoding.PEM), 0o644),
        "host.pem": (_pem(host), 0o640),
    }
    changed = [n for n, (pem, _) in contents.items() if not (folder / n).exists() or (folder / n).read_bytes() != pem]
    for name in () if check_mode else changed:
        folder.mkdir(parents=True, exist_ok=True)
        files.write(folder / name, *contents[name], grp.getgrnam(group).gr_gid if group else -1)
    return {"changed": bool(changed), "paths": [str(folder / name) for name in changed]}


def _authority(old: Bundle | None, generation: int | None, now: datetime) -> Bundle:
    if old and generation in (None, _generation(old[1][0])):
        key, (root, *bridges) = old
        if root.not_valid_after_utc - now > CA_RENEWAL:
            return old
        # With the same key and name, clients that still hold the old certificate go on trusting the host.
        bridges = [bridge for bridge in bridges if bridge.not_valid_after_utc > now]
        return key, [_issue(root.subject, key, root.subject, key, now), *bridges]
    key = ec.generate_private_key(ec.SECP256R1())
    subject = x509.Name(
        [
            x509.NameAttribute(NameOID.COMMON_NAME, f"Lineage Stack CA of {socket.gethostname()}"[:64]),
            x509.NameAttribute(NameOID.GENERATION_QUALIFIER, str(generation or 1)),
        ]
    )
    # The old CA signs the new one, so that clients go on working until the play gives them the new one.
    bridges = [_issue(subject, key, old[1][0].subject, old[0], now)] if old else []
    return key, [_issue(subject, key, subject, key, now), *bridges]


def _generation(root: x509.Certificate) -> int:
    return int(root.subject.get_attributes_for_oid(NameOID.GENERATION_QUALIFIER)[0].value)


def _is_current(host: Bundle, ca: Bundle, names: list[x509.GeneralName], now: datetime) -> bool:
    issuer = host[1][0].extensions.get_extension_for_class(x509.AuthorityKeyIdentifier).value
    return (
        issuer == x509.AuthorityKeyIdentifier.from_issuer_public_key(ca[0].public_key())
        and _names(host) == names
        and host[1][0].not_valid_after_utc - now > HOST_RENEWAL
    )


def _names(host: Bundle | None) -> list[x509.GeneralName]:
    if host is None:
        return [x509.DNSName(socket.gethostname())]
    return list(host[1][0].extensions.get_extension_for_class(x509.SubjectAlternativeName).value)


def _general_name(name: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(name))
    except ValueError:
        return x509.DNSName(name)


def _issue(
    subject: x509.Name,
    key: Key,
    issuer: x509.Name,
    signer: Key,
    now: datetime,
    names: list[x509.GeneralName] | None = None,
) -> x509.Certificate:
    """A server's certificate if it has names, and otherwise a CA's."""
    is_ca = names is None
    usage = x509.KeyUsage(
        digital_signature=True,
        key_cert_sign=is_ca,
        crl_sign=is_ca,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        encipher_only=False,
        decipher_only=False,
    )
    builder = (
        x509.CertificateBuilder(issuer, subject, key.public_key(), x509.random_serial_number())
        .not_valid_before(now - timedelta(days=1))  # for clients whose clock is behind
        .not_valid_after(now + (CA_LIFE if is_ca else HOST_LIFE))
        .add_extension(x509.BasicConstraints(ca=is_ca, path_length=None), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
        .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(signer.public_key()), critical=False)
    )
    if names is not None:
        builder = builder.add_extension(x509.SubjectAlternativeName(names), critical=False)
        builder = builder.add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
    return builder.sign(signer, hashes.SHA256())


def _load(path: Path) -> Bundle | None:
    if not path.exists():
        return None
    key = serialization.load_pem_private_key(path.read_bytes(), None)
    assert isinstance(key, Key)
    return key, x509.load_pem_x509_certificates(path.read_bytes())


def _pem(bundle: Bundle) -> bytes:
    pem = serialization.Encoding.PEM
    key = bundle[0].private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return b"".join(certificate.public_bytes(pem) for certificate in bundle[1]) + key


if __name__ == "__main__":
    serve(ensure)
