"""The package's shape: which way imports run, what is public, and who does the plumbing."""

import ast
import graphlib
import re
import runpy
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PACKAGE = ROOT / "agent/src/lineage_agent"
FILES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
}
TREES = {name: ast.parse(path.read_text()) for name, path in FILES.items()}

# From the bottom up. A part imports only itself and the parts of earlier rows.
LAYERS = [
    ["__init__", "errors"],
    ["base"],
    ["delivery", "delivery.spool", "delivery.direct", "tracing", "graph", "upkeep", "airflow_admin", "monitoring"],
    ["planning.model", "planning.dbt_project"],
    ["spool", "quality", "monitoring.alerts", "certificates", "example_warehouse"],
    ["delivery.relay", "emitter", "monitoring.checks", "monitoring.audit", "alerts"],
    ["tables", "monitoring.monitor", "checks", "guard"],
    ["airflow_lineage", "monitor", "monitoring.metrics"],
    ["transport", "report", "audit", "question", "dbt"],
    ["reconciling", "planning", "airflow_plan"],
    ["airflow_history"],
    ["commands"],
    ["cli"],
    ["__main__"],
]
PUBLIC = {
    "airflow_lineage.extractor": "PostgresExtractor",
    "airflow_lineage.operators": "Lineage LineageOperator QualityOperator",
    "alerts": "AlertConfig Alerter ConfigError Email Fine Problem Webhook load_alert_config",
    "checks": "Check CheckFailedError ConfigError Distribution Freshness Result SchemaDrift Status Suite UrlFile "
    "Volume load_suite raise_for_status run_check",
    "emitter": "Column Dataset Run",
    "errors": "AgentError",
    "monitor": "run_declared run_monitor",
    "monitor.history": "History Record read",
    "quality": "Assertion Outcome QualityError Report from_great_expectations measure not_in_future not_negative "
    "not_null",
    "spool.writer": "DroppedError write_event",
    "tables": "table",
    "transport": "SpoolTransport",
}
# Internal, but something that outlives the agent's version has the name.
FIXED = {
    "saved units, wrappers and configuration, which a rollback puts back": [
        "__main__.main",
        "airflow_admin.launch.repeat_lost_stop",
        "airflow_admin.address.hostname",
        "airflow_admin.api_auth.requires_authentication",
        "airflow_admin.auth.FabAuthManager",
        "airflow_admin.log_tls.secure_client",
        "airflow_admin.oidc.client_class",
        "airflow_lineage.secrets.note_params",
        "airflow_lineage.startup.Startup",
        "reconciling.service.main",
    ],
    "an Airflow that runs on after the source was switched": ["airflow_lineage.postgres.enriched"],
    "plays on a host whose agent is still the previous one": [
        "airflow_admin.content.main",
        "airflow_admin.database.main",
        "airflow_admin.existing.main",
        "airflow_admin.import_test.main",
        "certificates.ensure",
        "example_warehouse.main",
        "report.answer",
    ],
}
OF_AIRFLOW = {"airflow", "attrs", "authlib", "cryptography", "flask", "flask_appbuilder", "flask_login", "openlineage"}
OF_AIRFLOW |= {"psycopg", "requests", "urllib3", "werkzeug"}
PLUMBING = {
    "psql": (r"ON_ERROR_STOP|(Popen|run|call|check_output)\(.*(psql|pg_dump|pg_restore)", {"base.psql"}),
    "systemctl": (r"[\"']systemctl[\"']", {"base.systemd"}),
    "atomic writes": (
        r"os\.(replace|rename)\(|(?<!database)\.replace\([\w.]+\)|mkstemp|write_to_textfile",
        {"base.files", "base.folder"},
    ),
    "host paths": (r"[\"']/?(etc|opt|run|srv|usr|var)/", {"base.paths"}),
    "HTTP": (
        r"HTTPS?Connection\(|urlopen|build_opener|requests\.\w+\([^)]|create_default_context|SSLContext\(",
        {"base.web"},
    ),
}


def imports(name, at_top=False):
    """The agent's modules by their short names, and the top-level packages of all others."""
    own, others = set(), set()
    for node in TREES[name].body if at_top else ast.walk(TREES[name]):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                dotted = f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                top, _, rest = dotted.partition(".")
                if top == "lineage_agent":
                    own.add(rest if rest in FILES else rest.rpartition(".")[0])
                else:
                    others.add(top)
    return own, others - sys.stdlib_module_names


def libraries(name):
    """Those that importing the module loads."""
    own, found = imports(name, at_top=True)
    return found.union(*map(libraries, own))


def place(name):
    parts = [(part, row) for row, layer in enumerate(LAYERS) for part in layer if f"{name}.".startswith(f"{part}.")]
    return max(parts, key=lambda found: len(found[0]))


def top_names(name):
    for node in TREES[name].body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            yield node.name
        elif isinstance(node, ast.ImportFrom):
            yield from (alias.name for alias in node.names)


def test_imports_run_downwards():
    upwards = [
        (name, other)
        for name in FILES
        for other in imports(name)[0]
        if place(other) != place(name) and place(other)[1] >= place(name)[1]
    ]
    assert upwards == []


def test_no_imports_go_in_a_circle():
    assert set(graphlib.TopologicalSorter({name: imports(name)[0] for name in FILES}).static_order()) == set(FILES)


def test_what_airflow_and_scripts_import_needs_none_of_the_agents_own_libraries():
    in_airflow = {name for name in FILES if name.startswith("airflow_")} | {"transport", "delivery.direct"}
    assert {name: extra for name in in_airflow if (extra := libraries(name) - OF_AIRFLOW)} == {}
    anywhere = PUBLIC.keys() - in_airflow - {"monitor.history"}
    assert {name: found for name in anywhere if (found := libraries(name))} == {}


@pytest.mark.parametrize("name", ["airflow_admin.database", "airflow_admin.content"])
def test_a_play_with_nothing_to_change_does_not_load_airflow(name):
    assert libraries(name) - {"werkzeug"} == {"cryptography", "psycopg"}


def test_the_public_names_are_marked_and_exist():
    marked = {
        name: ast.literal_eval(node.value)
        for name, tree in TREES.items()
        for node in tree.body
        if isinstance(node, ast.Assign) and ast.unparse(node.targets[0]) == "__all__"
    }
    assert marked == {name: names.split() for name, names in PUBLIC.items()}
    assert {name: missing for name in marked if (missing := set(marked[name]) - set(top_names(name)))} == {}


def test_the_manual_and_the_examples_import_only_public_names():
    texts = [path.read_text() for path in (*ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/**/*.py"))]
    found = re.findall(r"from lineage_agent\.([\w.]+) import ([\w, ]+)", "\n".join(texts))
    assert found
    assert [item for item in found if not set(item[1].split(", ")) <= set(PUBLIC.get(item[0], "").split())] == []


@pytest.mark.parametrize("user", FIXED)
def test_names_that_outlive_a_version_stay(user):
    places = [dotted.rpartition(".") for dotted in FIXED[user]]
    assert [name for module, _, name in places if module not in FILES or name not in top_names(module)] == []


@pytest.mark.parametrize("job", PLUMBING)
def test_plumbing_is_done_in_one_place(job):
    pattern, owners = PLUMBING[job]
    assert {name for name, path in FILES.items() if re.search(pattern, path.read_text())} == owners


def test_the_commands_reference_is_current():
    generator = runpy.run_path(str(ROOT / "docs/generate_commands.py"))
    assert generator["PAGE"].read_text() == generator["page"](), "Run: python docs/generate_commands.py"
