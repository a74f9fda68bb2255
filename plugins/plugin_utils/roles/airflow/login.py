"""Company login, as the settings that Flask-AppBuilder reads."""

from ....module_utils.host import paths, platform
from ...inventory import addresses
from ...inventory.hosts import Host
from ...inventory.schema import Block, shown
from ...model import network
from ...model.role import Document

_AUTH_LDAP, _AUTH_OAUTH = 2, 4


def flask_settings(host: Host) -> Document:
    ldap, oidc = host["airflow_ldap"], host["airflow_oidc"]
    if ldap and oidc:
        host.fault("airflow_ldap and airflow_oidc are both set, and Airflow takes one kind of login. Keep one.")
    block = ldap or oidc
    if not block:
        return {}
    return {
        "AUTH_USER_REGISTRATION": True,
        "AUTH_USER_REGISTRATION_ROLE": block["default_role"],
        "AUTH_ROLES_MAPPING": {
            key: [roles] if isinstance(roles, str) else roles for key, roles in block["roles"].items()
        },
        # Without a mapping, a sync would take away the roles that airflow_users gave.
        "AUTH_ROLES_SYNC_AT_LOGIN": bool(block["roles"]),
        **(_ldap(host, block) if ldap else _oidc(host, block)),
    }


def ca_cert(host: Host) -> str | None:
    return host.certificates("airflow_ldap.ca_cert", (host["airflow_ldap"] or {}).get("ca_cert"))


def _ldap(host: Host, block: Block) -> Document:
    if not addresses.parse(block["url"], ("ldap", "ldaps")):
        host.fault(f"airflow_ldap.url is {shown(block['url'])}. Write ldaps://host or ldap://host.")
    return {
        "AUTH_TYPE": _AUTH_LDAP,
        "AUTH_LDAP_SERVER": block["url"],
        "AUTH_LDAP_USE_TLS": block["starttls"] and block["url"].startswith("ldap:"),
        "AUTH_LDAP_TLS_DEMAND": True,
        "AUTH_LDAP_TLS_CACERTFILE": f"{paths.AIRFLOW_CONFIG}/ldap-ca.pem" if ca_cert(host) else platform.TRUST_STORE,
        "AUTH_LDAP_SEARCH": block["search_base"],
        "AUTH_LDAP_SEARCH_FILTER": block["search_filter"] or "",
        "AUTH_LDAP_UID_FIELD": block["uid_field"],
        "AUTH_LDAP_BIND_USER": block["bind_user"],
        "AUTH_LDAP_BIND_PASSWORD": block["bind_password"],
    }


def _oidc(host: Host, block: Block) -> Document:
    if not addresses.parse(block["issuer"]):
        host.fault(f"airflow_oidc.issuer is {shown(block['issuer'])}. Write a URL that starts with https://.")
    client = {
        "client_id": block["client_id"],
        "client_secret": block["client_secret"],
        "server_metadata_url": f"{block['issuer'].rstrip('/')}/.well-known/openid-configuration",
        "client_kwargs": {"scope": block["scope"]},
    }
    return {
        "AUTH_TYPE": _AUTH_OAUTH,
        "OAUTH_PROVIDERS": [{"name": "oidc", "icon": "fa-key", "token_key": "access_token", "remote_app": client}],
        "OIDC_GROUPS_CLAIM": block["groups_claim"],
        "OIDC_NETWORK": {"ca_file": platform.TRUST_STORE, "proxy": network.proxy(host)},
    }
