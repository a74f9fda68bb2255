"""A throwaway copy of the Variables and connections, for DAGs that read or write them as they are imported."""

import json
import os
import tempfile
from typing import Any

Connections = dict[str, dict[str, Any]]  # by id


def use(variables: dict[str, str], connections: Connections) -> None:
    """Call it before Airflow is imported, which then never learns where the live database is."""
    for name in [name for name in os.environ if name.startswith("AIRFLOW__DATABASE__SQL_")]:
        del os.environ[name]
    # The caller deletes the temporary folder, which it has made for this process.
    os.environ["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"] = f"sqlite:///{tempfile.mkdtemp()}/airflow.db"
    os.environ["_AIRFLOW__SKIP_DATABASE_EXECUTOR_COMPATIBILITY_CHECK"] = "1"  # no task runs on it
    import airflow

    fields = [_fields(name, connection) for name, connection in connections.items()]
    if airflow.__version__.startswith("2."):
        import airflow.providers.fab.auth_manager.models  # Airflow 2's tables refer to its users
    else:
        from airflow.sdk.execution_time import task_runner

        task_runner.SUPERVISOR_COMMS = _Supervisor(variables, fields)
    _fill_database(variables, fields)


def _fields(name: str, connection: dict[str, Any]) -> dict[str, Any]:
    found = {key: connection.get(key) for key in ("host", "port", "schema", "login", "password")}
    extra = connection.get("extra") or None
    text = json.dumps(extra) if isinstance(extra, dict) else extra
    return {"conn_id": name, "conn_type": connection["type"], "extra": text, **found}


def _fill_database(variables: dict[str, str], connections: list[dict[str, Any]]) -> None:
    """Airflow 2's DAGs, and plugins, may query any table."""
    from airflow import models, settings

    models.import_all_models()
    with settings.engine.begin() as database:
        database.exec_driver_sql("PRAGMA synchronous = OFF")
        models.Base.metadata.create_all(database)
        # As plain rows, since the models refuse values that older versions of Airflow have stored.
        for key, value in variables.items():
            database.execute(models.Variable.__table__.insert().values(key=key, val=value, is_encrypted=False))
        for connection in connections:
            database.execute(models.Connection.__table__.insert().values(connection))


class _Supervisor:
    """Answers as Airflow 3's DAG processor answers the process that parses a file."""

    def __init__(self, variables: dict[str, str], connections: list[dict[str, Any]]) -> None:
        self._variables = dict(variables)
        self._connections = {connection["conn_id"]: connection for connection in connections}

    def send(self, msg: Any) -> Any:
        from airflow.sdk.exceptions import ErrorType
        from airflow.sdk.execution_time import comms

        match type(msg).__name__:
            case "GetConnection" if msg.conn_id in self._connections:
                return comms.ConnectionResult(**self._connections[msg.conn_id])
            case "GetConnection":
                return comms.ErrorResponse(error=ErrorType.CONNECTION_NOT_FOUND, detail={"conn_id": msg.conn_id})
            case "GetVariable" if msg.key in self._variables:
                return comms.VariableResult(key=msg.key, value=self._variables[msg.key])
            case "GetVariable":
                return comms.ErrorResponse(error=ErrorType.VARIABLE_NOT_FOUND, detail={"key": msg.key})
            case "GetVariableKeys":
                keys = sorted(key for key in self._variables if key.startswith(msg.prefix or ""))
                return comms.VariableKeysResult(keys=keys[msg.offset :][: msg.limit], total_entries=len(keys))
            case "PutVariable":
                self._variables[msg.key] = msg.value
            case "DeleteVariable":
                self._variables.pop(msg.key, None)
        return comms.OKResponse(ok=True)
