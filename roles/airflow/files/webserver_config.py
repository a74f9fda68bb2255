"""Managed by lineage.stack. The settings are in login.json, which holds secrets and is never run as code."""

import json
from pathlib import Path

WTF_CSRF_ENABLED = True
WTF_CSRF_TIME_LIMIT = None

_settings = json.loads(Path(__file__).with_name("login.json").read_text(encoding="utf-8"))
globals().update(_settings)

if "OAUTH_PROVIDERS" in _settings:
    from lineage_agent.airflow_admin import oidc

    SECURITY_MANAGER_CLASS = oidc.SecurityManager
    _settings["OAUTH_PROVIDERS"][0]["remote_app"]["client_cls"] = oidc.client_class(**_settings["OIDC_NETWORK"])
