"""Runs in Airflow's environment. Builds the webserver's application, then reads the content through its models."""

import airflow
from airflow.models import Connection, Pool, Variable
from airflow.providers.fab.auth_manager.models import User
from airflow.utils.session import create_session
from werkzeug.security import check_password_hash

from lineage_agent.base.answer import serve


def main(username, password):
    if airflow.__version__.startswith("2."):
        from airflow.www.app import create_app
    else:
        from airflow.api_fastapi.app import create_app
    create_app()
    with create_session() as session:
        user = session.query(User).filter_by(username=username).one()
        return {
            "user": [user.is_active, user.email, check_password_hash(user.password, password)],
            "roles": {role.name: bool(role.permissions) for role in user.roles},
            "connections": {c.conn_id: [c.conn_type, c.port, c.password, c.extra] for c in session.query(Connection)},
            "variables": {variable.key: variable.val for variable in session.query(Variable)},
            "pools": {pool.pool: pool.slots for pool in session.query(Pool) if pool.pool != "default_pool"},
        }


serve(main)
