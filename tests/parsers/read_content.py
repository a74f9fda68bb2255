"""Runs in Airflow's environment. Sets up the webserver's logins, and reads the content through Airflow's own models."""

from airflow.models import Connection, Pool, Variable
from airflow.providers.fab.auth_manager.cli_commands.utils import get_application_builder
from airflow.utils.session import create_session
from werkzeug.security import check_password_hash

from lineage_agent.base.answer import serve


def main(username, password):
    with get_application_builder() as builder:
        user = builder.sm.find_user(username)
        found = {
            "user": [user.is_active, user.email, check_password_hash(user.password, password)],
            "roles": {role.name: bool(role.permissions) for role in user.roles},
        }
    with create_session() as session:
        return found | {
            "connections": {c.conn_id: [c.conn_type, c.port, c.password, c.extra] for c in session.query(Connection)},
            "variables": {variable.key: variable.val for variable in session.query(Variable)},
            "pools": {pool.pool: pool.slots for pool in session.query(Pool) if pool.pool != "default_pool"},
        }


serve(main)
