"""Airflow 3's auth manager under company login."""

from typing import Any

from airflow.providers.fab.auth_manager import fab_auth_manager

from lineage_agent.airflow_admin import VERIFIER


class FabAuthManager(fab_auth_manager.FabAuthManager):  # type: ignore[misc]
    def create_token(self, headers: dict[str, str], body: dict[str, Any]) -> Any:
        """The verifier is no member of the company, so it alone keeps its local password."""
        password = body.get("password")
        if body.get("username") == VERIFIER and password and isinstance(password, str):
            return self.security_manager.auth_user_db(VERIFIER, password, rotate_session_id=False)
        return super().create_token(headers, body)
