"""psql and its errors, on a real server."""

import subprocess
import sys

import pytest

from lineage_agent.base.psql import Psql
from lineage_agent.errors import AgentError


@pytest.fixture
def psql(postgresql_programs, postgresql_socket):
    return Psql([str(postgresql_programs / "psql"), "-Upostgres"], {"PGHOST": postgresql_socket, "PGPORT": "5432"})


def test_values_stay_text_and_times_are_in_utc(psql):
    script = "SELECT :'text' AS kept \\gset\nSELECT :'kept'; SELECT to_timestamp(0);"
    assert psql.run(script, "No", 30, text="'; é :x") == ["'; é :x", "1970-01-01 00:00:00+00"]


def test_the_first_error_ends_the_script_and_is_all_that_is_quoted(psql):
    with pytest.raises(AgentError, match=r"^Cannot count: ERROR: +division by zero$"):
        psql.run("DROP TABLE IF EXISTS absent; SELECT 1 / 0; SELECT absent;", "Cannot count", 30)


def test_a_missing_program_is_named():
    with pytest.raises(AgentError, match="Cannot count: /absent/psql is not installed"):
        Psql(["/absent/psql"]).run("", "Cannot count", 30)


def test_a_program_that_never_answers_is_ended():
    frozen = Psql([sys.executable, "-c", "import signal; signal.pause()"])
    with pytest.raises(AgentError, match="no answer"), frozen.session("No", subprocess.PIPE) as process:
        process.communicate(b"", 0)
    assert process.returncode == -9
