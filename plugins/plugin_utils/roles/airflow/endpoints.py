"""What the settings of the logs' bucket and of the secrets backend share: a server's address, and keys."""

from ....module_utils.host.platform import TRUST_STORE
from ...inventory import addresses
from ...inventory.hosts import Host
from ...inventory.schema import Block, shown
from ...model.role import Document

AMAZON = "apache-airflow-providers-amazon"


def url(host: Host, variable: str) -> str | None:
    given = host[variable]["endpoint"]
    if not given:
        return None
    parts = addresses.parse(given.strip())
    if not parts or "@" in parts.netloc or parts.query or parts.fragment:
        host.fault(
            f"{variable}.endpoint is {shown(given)}. Write a URL such as https://example.com:8200, with no login."
        )
    elif parts.scheme == "http" and not (
        addresses.is_loopback(parts.hostname or "") or host[variable]["allow_plaintext"]
    ):
        host.fault(
            f"{variable}.endpoint would be reached unencrypted at {parts.hostname}. "
            f"Write https://, or set {variable}.allow_plaintext to true."
        )
    return str(given.strip().rstrip("/"))


def trust(host: Host) -> Document:
    """Their clients bring a list of CAs of their own, which lacks stack_ca_cert."""
    return {"verify": str(TRUST_STORE)} if host["stack_ca_cert"] else {}


def aws(host: Host, variable: str) -> Document:
    """The extra fields of an AWS connection, without its keys."""
    region = host[variable]["region"]
    if region:
        host.require(f"{variable}.region", region, r"[A-Za-z0-9]+(-[A-Za-z0-9]+)*", "Write one such as eu-west-1.")
    return present({"endpoint_url": url(host, variable), "region_name": region}) | trust(host)


def pair(host: Host, variable: str, first: str, second: str) -> tuple[str | None, str | None]:
    """Two keys that make one login."""
    given = host[variable]
    for has, lacks in ((first, second), (second, first)):
        if given[has] and not given[lacks]:
            host.fault(f"{variable} has {has} but no {lacks}. Give both.")
    return key(host, variable, first), key(host, variable, second)


def key(host: Host, variable: str, name: str) -> str | None:
    """It goes into a header or a signature. A client that refuses it would quote it."""
    value = (host[variable][name] or "").lstrip("\ufeff").strip()
    if not (value.isascii() and value.isprintable()) and name != "secret_key":
        host.fault(f"{variable}.{name} has several lines, or characters beyond ASCII. Give only the key.")
    return value or None


def present(fields: Block) -> Document:
    return {name: value for name, value in fields.items() if value}
