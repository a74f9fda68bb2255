"""bash judges what the plan makes of a command."""

import json
import subprocess
import sys

import pytest

from lineage_agent.airflow_plan.shell import dbt_commands
from lineage_agent.errors import AgentError

DBT = f"""#!{sys.executable} -IS
import json, os, sys
print(json.dumps([sys.argv[1:], os.getcwd(), os.environ.get("A")]), file=sys.stderr)
"""


@pytest.mark.parametrize(
    "script",
    [
        "dbt run",
        'dbt build --vars "$VARS" --target=${EMPTY}x $EMPTY ""',
        'dbt run $VARS \'$VARS\' a\\ b "\\$x \\" \\n"',
        "set -e\ncd sub && dbt seed; A=$VARS dbt run \\\n  -s a+ # dbt test\n\necho done && dbt test -s a#b",
        'A=1; dbt run "$A"; export A; dbt run\nexport A="2 3"\ncd .. ; dbt run $A',
    ],
)
def test_the_commands_are_those_that_bash_runs(script, tmp_path):
    (tmp_path / "sub").mkdir()
    (tmp_path / "dbt").write_text(DBT)
    (tmp_path / "dbt").chmod(0o755)
    env = {"PATH": str(tmp_path), "VARS": "{a: 1,  b: 2}", "EMPTY": ""}
    done = subprocess.run(
        ["/bin/bash", "-c", script], cwd=tmp_path, env=env, capture_output=True, text=True, check=True
    )
    found = dbt_commands(script, str(tmp_path), env)
    ours = [[one.words, str((tmp_path / one.folder).resolve()), one.environment.get("A")] for one in found]
    assert ours == [json.loads(line) for line in done.stderr.splitlines()]


@pytest.mark.parametrize(
    "script",
    [
        "dbt run | tee log",
        "dbt run || true",
        "dbt run > log",
        'dbt run --vars "$(cat file)"',
        "dbt run --target ${T:-prod}",
        "source env.sh && dbt run",
        "/opt/own/bin/dbt run",
        "if true; then dbt run; fi",
        "dbt run 'open",
    ],
)
def test_what_only_a_shell_understands_is_refused(script):
    with pytest.raises(AgentError, match="its command"):
        dbt_commands(script, "/", {})
