"""A real Marquez and its database, as the benchmark reaches them."""

from dataclasses import dataclass
from typing import Any

import psycopg
import requests
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from lineage_agent.base.psql import Psql


@dataclass(frozen=True)
class Marquez:
    url: str
    database: str

    def connect(self) -> psycopg.Connection[Any]:
        return psycopg.connect(self.database, autocommit=True, options="-c timezone=UTC -c jit=off")

    def value(self, query: str, *values: object) -> Any:
        with self.connect() as database:
            return database.execute(query, values or None).fetchall()[0][0]

    def get(self, route: str, seconds: float = 60) -> Any:
        with requests.Session() as http:
            http.trust_env = False
            answer = http.get(f"{self.url}/api/v1{route}", timeout=seconds)
        answer.raise_for_status()
        return answer.json()

    @property
    def psql(self) -> Psql:
        settings = {name: str(value) for name, value in conninfo_to_dict(self.database).items()}
        secret = {"PGPASSWORD": settings.pop("password")} if "password" in settings else {}
        return Psql(["psql", f"--dbname={make_conninfo(**settings)}"], secret)
