import re
from pathlib import Path

import psycopg
import pytest

from lineage_agent.tracing.sql.show import as_json

CASES = Path(__file__).with_name("cases")


def pytest_generate_tests(metafunc):
    """A test with an argument `case_NAME` runs for each case in cases/NAME*.sql, after the schema at the top."""
    for argument in metafunc.fixturenames:
        if argument.startswith("case_"):
            found = {}
            for path in sorted(CASES.glob(f"{argument.removeprefix('case_')}*.sql")):
                dialect = path.stem.removeprefix("recorded_").partition("_")[0]
                schema, *blocks = re.split(r"^-- # ", path.read_text(), flags=re.MULTILINE)
                for block in blocks:
                    title, _, text = block.partition("\n")
                    expected = dict(re.findall(r"^-- (before|after|right): (.*)$", text, re.MULTILINE))
                    found[f"{path.stem}: {title}"] = (dialect, schema, text, expected)
            metafunc.parametrize(argument, found.values(), ids=found)


@pytest.fixture(scope="session")
def sketch():
    """A lineage in one line: `dst(a=src.a+src.b c= d? | src.id) <- src`. A last `!` is any other unresolved item."""

    def one_line(lineage):
        found = as_json(lineage)
        unresolved = [item["name"] for item in found["unresolved"]]
        parts = []
        for table in found["outputs"]:
            own = {name: "=" + "+".join(sources) for name, sources in found["columns"].items()}
            own |= dict.fromkeys(unresolved, "?")
            columns = [name[len(table) + 1 :] + text for name, text in own.items() if name.rpartition(".")[0] == table]
            indirect = ["|", *found["indirect"][table]] if table in found["indirect"] else []
            parts.append(f"{table}({' '.join([*sorted(columns), *indirect])})")
        parts += ["<-", *found["inputs"]] if found["inputs"] else []
        parts += ["!"] if any(not item.column for item in lineage.unresolved) else []
        return re.sub(r"\b(public|main|dbo|PUBLIC|shop)\.", "", " ".join(parts)) or "nothing"

    return one_line


@pytest.fixture(scope="module")
def postgres(postgresql_socket):
    with psycopg.connect(host=postgresql_socket, port=5432, user="postgres", autocommit=True) as connection:
        yield connection
