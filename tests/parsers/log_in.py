"""Runs in Airflow's environment. Logs in to its real Flask application, and prints what happened."""

import json
from unittest import mock
from urllib.parse import parse_qsl, urlsplit

import airflow

from lineage_agent.base.answer import serve


def main(people, passwords):
    if airflow.__version__.startswith("2."):
        from airflow.www.app import create_app

        app = create_app()
    else:
        from airflow.providers.fab.www.app import create_app

        app = create_app(enable_plugins=False)
    found = {"logged_in": [], "api": {}, "ldap": {}}
    for claims in people:
        browser = app.test_client()
        asked = dict(parse_qsl(urlsplit(browser.get("/login/oidc").location).query))
        found["redirect_uri"] = asked["redirect_uri"]
        code = json.dumps(claims | {"nonce": asked["nonce"]})
        browser.get("/oauth-authorized/oidc", query_string={"state": asked["state"], "code": code})
        with browser.session_transaction() as session:
            found["logged_in"].append("_user_id" in session)

    def statuses():
        return {f"{n}:{p}": app.test_client().get("/api/v1/dags", auth=(n, p)).status_code for n, p in passwords}

    if passwords:
        found["api"] = statuses()
        app.config["AUTH_TYPE"] = 2
        manager = app.appbuilder.sm

        def directory(name, password):
            return manager.find_user(name) if password == "in-ldap" else None

        with mock.patch.object(manager, "auth_user_ldap", directory):
            found["ldap"] = statuses()
    return found


serve(main)
