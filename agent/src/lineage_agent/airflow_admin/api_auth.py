"""The backend of Airflow 2's API under company login. The stock one would take every local password too."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from airflow.www.extensions.init_auth_manager import get_auth_manager
from flask import Response, request
from flask_appbuilder.const import AUTH_LDAP
from flask_login import login_user

from lineage_agent.airflow_admin import VERIFIER

CLIENT_AUTH = None


def init_app(_app: Any) -> None:
    """Airflow calls this for each backend."""


def requires_authentication(function: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(function)
    def authenticated(*args: Any, **kwargs: Any) -> Any:
        if (user := _user()) is None:
            return Response("Unauthorized", 401, {"WWW-Authenticate": "Basic"})
        login_user(user, remember=False)
        return function(*args, **kwargs)

    return authenticated


def _user() -> Any:
    login = request.authorization
    if login is None or not login.username or not login.password:
        return None
    manager = get_auth_manager().security_manager
    if login.username == VERIFIER:
        return manager.auth_user_db(VERIFIER, login.password)
    return manager.auth_user_ldap(login.username, login.password) if manager.auth_type == AUTH_LDAP else None
