"""Managed by lineage.stack. The settings are in login.json, which holds secrets and is never run as code."""

import json
from pathlib import Path
from typing import Any

from airflow.providers.fab.auth_manager.security_manager.override import FabAirflowSecurityManagerOverride

WTF_CSRF_ENABLED = True
WTF_CSRF_TIME_LIMIT = None

_settings = json.loads(Path("/etc/airflow/login.json").read_text(encoding="utf-8"))
globals().update(_settings)


class OidcSecurityManager(FabAirflowSecurityManagerOverride):  # type: ignore[misc]
    def get_oauth_user_info(self, provider: str, resp: dict[str, Any]) -> dict[str, Any]:
        # Authlib puts the claims of the ID token here once it has checked the signature.
        claims = {**self.oauth_remotes[provider].userinfo(token=resp), **resp.get("userinfo", {})}
        groups = claims.get(_settings["OIDC_GROUPS_CLAIM"], [])
        return {
            # The prefix keeps a name that someone chose at the issuer from matching a local login such as admin.
            "username": f"oidc_{claims['sub']}",
            "email": claims.get("email", ""),
            "first_name": claims.get("given_name", ""),
            "last_name": claims.get("family_name", ""),
            "role_keys": [groups] if isinstance(groups, str) else groups,
        }


if "OAUTH_PROVIDERS" in _settings:
    SECURITY_MANAGER_CLASS = OidcSecurityManager
