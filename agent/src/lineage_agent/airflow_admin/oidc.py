"""Company login by OpenID Connect, for Airflow 2 and 3."""

import logging
from typing import Any

from airflow.providers.fab.auth_manager.security_manager.override import FabAirflowSecurityManagerOverride
from authlib.integrations.flask_client import FlaskOAuth2App
from authlib.integrations.requests_client import OAuth2Session
from flask import current_app
from requests import RequestException
from requests.utils import select_proxy, should_bypass_proxies

from lineage_agent.base.requests_tls import TlsAdapter
from lineage_agent.base.web import tls_context

log = logging.getLogger(__name__)


def client_class(ca_file: str, proxy: dict[str, str]) -> type:
    """Authlib's client, with the host's CAs and `stack_proxy`. requests alone knows only its own list of CAs."""

    class Session(OAuth2Session):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            super().__init__(*args, **{"default_timeout": 30, **options})
            self.mount("https://", TlsAdapter(tls_context(ca_file)))

        def merge_environment_settings(self, url: str, *args: Any, **options: Any) -> Any:
            settings = super().merge_environment_settings(url, *args, **options)
            # A proxy in airflow_env comes first.
            if proxy and not (select_proxy(url, settings["proxies"]) or should_bypass_proxies(url, proxy["no_proxy"])):
                settings["proxies"] = {"http": proxy["http_proxy"], "https": proxy["https_proxy"]}
            return settings

    class Client(FlaskOAuth2App):  # type: ignore[misc]
        client_cls = Session

    return Client


class SecurityManager(FabAirflowSecurityManagerOverride):  # type: ignore[misc]
    def get_oauth_user_info(self, provider: str, resp: dict[str, Any]) -> dict[str, Any]:
        claims = self._claims(provider, resp)
        # The prefix keeps a name that someone chose at the issuer from matching a local login such as admin.
        username = f"oidc_{claims['sub']}"
        email = claims.get("email") or ""
        # An address belongs to one user. To join the two would give the local one's roles to whoever claims it.
        if email and (owner := self.find_user(email=email)) and owner.username.lower() != username.lower():
            email = ""
        groups = claims.get(current_app.config["OIDC_GROUPS_CLAIM"]) or []
        return {
            "username": username,
            "email": email,
            "first_name": claims.get("given_name") or "",
            "last_name": claims.get("family_name") or "",
            "role_keys": [groups] if isinstance(groups, str) else groups,
        }

    def _claims(self, provider: str, token: dict[str, Any]) -> dict[str, Any]:
        # Authlib puts the claims of the ID token here once it has checked the signature.
        signed = dict(token.get("userinfo") or {})
        try:
            return {**self.oauth_remotes[provider].userinfo(token=token), **signed}
        except (RequestException, KeyError) as error:  # some issuers refuse their own token there, or have no endpoint
            if not signed:
                raise
            log.warning("The issuer gave no userinfo, so only the ID token's claims count: %s", error)
            return signed
