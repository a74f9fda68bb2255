"""Reading someone else's units and virtualenv, and the refusals. systemctl's answers are injected."""

import getpass
import json
import subprocess
import venv
from types import SimpleNamespace

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host import accounts, files, paths, systemd
from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError
from ansible_collections.lineage.stack.plugins.module_utils.producers.airflow_existing import (
    additions,
    leftovers,
    reconciler,
    record,
    restart,
    switch,
    units,
    virtualenv,
)
from ansible_collections.lineage.stack.plugins.module_utils.producers.airflow_existing.installation import Installation
from ansible_collections.lineage.stack.plugins.module_utils.producers.airflow_existing.record import Record
from ansible_collections.lineage.stack.plugins.module_utils.producers.airflow_existing.session import session
from ansible_collections.lineage.stack.plugins.module_utils.producers.airflow_existing.virtualenv import (
    PROVIDER,
    Virtualenv,
)


def install(prefix, name, version, files=(), requires=()):
    """Lays a package out as an installer does."""
    site = prefix / "lib" / next((prefix.parent / "venv/lib").iterdir()).name / "site-packages"
    info = f"{name.replace('-', '_')}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {requirement}\n" for requirement in requires)
    texts = dict.fromkeys(files, f"# {name}\n") | {f"{info}/METADATA": f"Name: {name}\nVersion: {version}\n{needs}"}
    texts[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in (*texts, f"{info}/RECORD"))
    for path, text in texts.items():
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        (site / path).write_text(text)


def tree(folder):
    return {path: path.is_file() and not path.is_symlink() and path.read_bytes() for path in folder.rglob("*")}


@pytest.fixture
def env(tmp_path, monkeypatch):
    monkeypatch.setattr(record, "FILE", tmp_path / "record.json")
    monkeypatch.setattr(files, "sync", lambda path: None)
    venv.create(tmp_path / "venv", symlinks=True)
    return tmp_path / "venv"


@pytest.fixture
def find(env, tmp_path, monkeypatch):
    def find(airflow="2.11.2", cfg="", environment="", shown=None, **options):
        install(env, "apache-airflow", airflow)
        (tmp_path / "airflow.cfg").write_text(cfg)
        (tmp_path / "env").write_text(environment)
        properties = {
            "Id": "flow.service",
            "LoadState": "loaded",
            "User": getpass.getuser(),
            "ExecStart": f"{{ path=x ; argv[]={env}/bin/airflow scheduler ; ignore_errors=no ; }}",
            "Environment": f"AIRFLOW_HOME={tmp_path} AIRFLOW__CORE__EXECUTOR=SequentialExecutor",
            "EnvironmentFiles": f"{tmp_path}/env (ignore_errors=no)",
        }
        output = "".join(f"{name}={value}\n" for name, value in (properties | (shown or {})).items())
        monkeypatch.setattr(systemd, "run", lambda *_: subprocess.CompletedProcess([], 0, output))
        return Installation({"virtualenv": str(env), "home": None, "units": ["flow.service"], **options})

    return find


def test_an_environment_file_is_read_as_systemd_reads_it():
    text = (
        "# A=comment\n; A=comment\n\nexport B=1\nnonsense\n C = two words  \r\nD='$kept \\n'\n"
        'E="a \\"b\\" \\$c \\d\nnext"\nF=one\\\ntwo\nG={"type": "http"}\nH=\nI=x # y\n'
    )
    assert units.parse_environment_file(text) == {
        "C": "two words",
        "D": "$kept \\n",
        "E": 'a "b" $c \\d\nnext',
        "F": "onetwo",
        "G": '{"type": "http"}',
        "H": "",
        "I": "x # y",
    }
    assert units.parse_environment('A=1 "B=x \\"y\\" \\$z\\n" C=') == {"A": "1", "B": 'x "y" $z\n', "C": ""}


LOCAL = json.dumps([{"classpath": "a.GitDagBundle"}, {"classpath": "a.LocalDagBundle", "kwargs": {"path": "/b"}}])


@pytest.mark.parametrize(
    ("given", "folder"),
    [
        ({}, "{home}/dags"),
        ({"cfg": "[core]\ndags_folder = $AIRFLOW_HOME/100%%"}, "{home}/100%"),
        ({"cfg": "[core]\ndags_folder = /a", "environment": "AIRFLOW__CORE__DAGS_FOLDER=/c"}, "/c"),
        ({"cfg": f"[dag_processor]\ndag_bundle_config_list = {LOCAL}"}, "/b"),
    ],
)
def test_the_canary_goes_where_the_unit_looks(find, tmp_path, given, folder):
    found = find(**given)
    assert found.problems(Record()) == []
    assert [str(path.parent) for path in found.canaries()] == [folder.format(home=tmp_path)]


@pytest.mark.parametrize(
    ("given", "packages", "words"),
    [
        ({"airflow": "2.6.3"}, {}, "Airflow 2.6.3 is too old"),
        ({}, {"openlineage_airflow": "1.9.0"}, "has openlineage-airflow"),
        ({}, {PROVIDER: "1.9.1"}, "Upgrade it to 1.11.0"),
        ({"home": "/elsewhere"}, {}, "airflow_existing_home is /elsewhere"),
        ({"environment": "AIRFLOW_CONFIG=/none.cfg"}, {}, "/none.cfg does not exist"),
        ({"cfg": '[dag_processor]\ndag_bundle_config_list = [{"classpath": "a.Git"}]'}, {}, "no LocalDagBundle"),
        ({"cfg": '[openlineage]\ntransport = {"apiKey": "s3cret"}'}, {PROVIDER: "2.0.0"}, "[openlineage] transport"),
        ({"environment": "OPENLINEAGE_URL=http://s3cret@a"}, {PROVIDER: "2.0.0"}, "by OPENLINEAGE_URL"),
    ],
)
def test_an_airflow_that_cannot_take_the_provider_is_refused(find, env, given, packages, words):
    for name, version in packages.items():
        install(env, name, version)
    (problem,) = find(**given).problems(Record())
    assert words in problem
    assert "s3cret" not in problem


def test_a_missing_unit_and_a_file_in_the_canarys_place_are_refused(find, tmp_path):
    with pytest.raises(TaskError, match="which is not-found"):
        find(shown={"LoadState": "not-found"})
    (tmp_path / "dags").mkdir()
    (tmp_path / "dags/lineage_canary_existing.py").write_text("mine")
    assert "did not write it" in find().problems(Record())[0]


def test_a_replaced_transport_cannot_leak_into_ours_and_the_owners_lists_stay(find, env):
    install(env, PROVIDER, "2.0.0")
    cfg = "[openlineage]\nextractors = own.A; new.B\nexecution_timeout = 90\nconfig_conn_id = theirs"
    found = find(cfg=cfg, environment="OPENLINEAGE__TRANSPORT__URL=http://a", replace_transport=True)
    assert found.problems(Record()) == []
    values = additions.variables(found, {"extractors": "new.B;new.C", "execution_timeout": "60"})
    chosen = [values[f"AIRFLOW__OPENLINEAGE__{name}"] for name in ("EXTRACTORS", "EXECUTION_TIMEOUT", "CONFIG_CONN_ID")]
    assert chosen == ["own.A;new.B;new.C", "90", ""]
    drop_in = additions.drop_in(found.main, {"spools": ["a"], "event_file": None})["content"]
    assert "UnsetEnvironment=OPENLINEAGE__TRANSPORT__URL\n" in drop_in
    assert "ReadWritePaths" not in drop_in


@pytest.mark.parametrize(
    ("file", "option"), [("utils/emission_policy.py", "EMISSION_POLICY"), ("conf.py", "DISABLE_SOURCE_CODE")]
)
def test_the_provider_gets_the_option_that_it_knows(find, env, file, option):
    install(env, PROVIDER, "2.0.0", [f"airflow/providers/openlineage/{file}"])
    found = find(cfg='[openlineage]\nemission_policy = ["theirs"]')
    values = additions.variables(found, {"emission_policy": '["ours"]', "disable_source_code": "True"})
    expected = {"EMISSION_POLICY": '["ours", "theirs"]', "DISABLE_SOURCE_CODE": "True"}
    given = {name: values.get(f"AIRFLOW__OPENLINEAGE__{name}") for name in expected}
    assert given == dict.fromkeys(expected) | {option: expected[option]}


def test_only_a_scheduler_that_waits_for_its_tasks_is_stopped_while_they_run(find):
    local = "AIRFLOW__CORE__EXECUTOR=LocalExecutor"
    wrapped = {"ExecStart": "{ argv[]=/bin/bash -c airflow scheduler ; ignore_errors=no }"}
    assert restart._drains(find(environment=local).main)
    assert not restart._drains(find().main)
    assert not restart._drains(find(environment=local, shown=wrapped).main)


@pytest.fixture
def staged(env, tmp_path):
    install(env, "apache-airflow", "2.11.2", ["airflow/__init__.py", "airflow/providers/ftp/hook.py"])
    install(tmp_path / "new", PROVIDER, "2.0.0", ["airflow/providers/openlineage/a.py"], ["client>=1"])
    install(tmp_path / "new", "client", "1.0", ["client.py", "../../../bin/client"], ["wire", "x; extra == 'y'"])
    install(tmp_path / "new", "wire", "1.0", ["wire/__init__.py"])
    return tmp_path / "new"


@pytest.mark.parametrize("copies", [0, 1, 3, 6, 9, None])
def test_the_virtualenv_is_as_it_was_wherever_the_installation_was_killed(env, staged, monkeypatch, copies):
    before, copy, left = tree(env), virtualenv.shutil.copy, iter(range(copies) if copies is not None else range(99))
    monkeypatch.setattr(virtualenv.shutil, "copy", lambda *paths: (next(left), copy(*paths)))
    if copies is None:
        Virtualenv(env).adopt(staged, Record())
        assert (env / "bin/client").exists()
        assert list(env.rglob("client.*.pyc"))
    else:
        with pytest.raises(StopIteration):
            Virtualenv(env).adopt(staged, Record())
    assert Virtualenv(env).lacks_provider(Record.load()) == (copies is not None)
    virtualenv.remove_packages(Record.load(), virtualenv.still_needed(Record.load()))
    assert tree(env) == before
    assert not record.FILE.exists()


def test_what_the_owner_has_since_built_on_stays(env, staged):
    Virtualenv(env).adopt(staged, Record())
    install(env, "theirs", "1.0", requires=["Client (>=1)"])
    virtualenv.remove_packages(Record.load(), virtualenv.still_needed(Record.load()))
    assert set(Virtualenv(env).versions()) == {"apache-airflow", "theirs", "client", "wire"}


def test_no_file_of_the_owner_is_overwritten(env, staged):
    install(env, "other", "1.0", ["client.py"])
    before = tree(env)
    with pytest.raises(TaskError, match="client would overwrite"):
        Virtualenv(env).adopt(staged, Record())
    assert tree(env) == before


@pytest.mark.parametrize(
    ("found", "used"),
    [
        ({"cfg": "[openlineage]\nnamespace = theirs\n"}, "theirs"),
        ({"environment": "OPENLINEAGE_NAMESPACE=theirs\n"}, "theirs"),
        ({"cfg": "[openlineage]\ntransport = {}\n", "replace_transport": True}, "default"),
        ({}, "production"),
    ],
)
def test_the_owners_namespace_stays_unless_the_inventory_names_one(find, found, used):
    def namespace(keep):
        options = {"namespace": "production", "execution_timeout": "60"}
        return additions.variables(find(**found, keep_namespace=keep), options)["AIRFLOW__OPENLINEAGE__NAMESPACE"]

    assert (namespace(keep=True), namespace(keep=False)) == (used, "production")


def test_a_unit_with_running_tasks_is_not_restarted_without_the_word(find, monkeypatch):
    commands, config = [], find().main
    monkeypatch.setattr(restart.drain, "tasks", lambda name: ["orders.load of the run one"])
    monkeypatch.setattr(systemd, "run", lambda words, _: commands.append(words) or subprocess.CompletedProcess([], 0))
    with pytest.raises(TaskError, match=r"(?s)orders\.load.*stack_allow=kill_tasks"):
        restart._restart(config, 0, kill_tasks=False)
    assert commands == []
    restart._restart(config, 0, kill_tasks=True)
    assert commands == [["systemctl", "restart", "--", "flow.service"]]


def test_a_unit_that_starts_again_by_itself_is_not_back(monkeypatch):
    invocations = iter("aab")
    monkeypatch.setattr(systemd, "journal", lambda name: "ImportError")
    monkeypatch.setattr(systemd, "show", lambda _: {"u": {"ActiveState": "active", "InvocationID": next(invocations)}})
    with pytest.raises(restart.NotBackError, match="ImportError"):
        restart._watch(["u"])


@pytest.mark.parametrize("folder", ["queue", "set-aside"])
def test_a_spool_with_undelivered_events_stays_with_its_relay(tmp_path, monkeypatch, folder):
    monkeypatch.setattr(paths, "SPOOLS", tmp_path)
    monkeypatch.setattr(paths, "RELAYS", tmp_path / ".relays")
    monkeypatch.setattr(leftovers, "_remove_units", lambda names, check_mode: names)
    for name in (f"full/{folder}/1.json", "empty/delivered/1.json"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    done, (warning,) = leftovers.remove_relays(check_mode=True)
    assert done == ["lineage-relay-empty.service", f"remove {tmp_path}/empty"]
    assert warning.startswith(f"{tmp_path}/full holds events")


def test_only_the_members_that_were_added_leave_the_spools_group(env, monkeypatch):
    commands = []
    monkeypatch.setattr(accounts, "run", lambda words, failure: commands.append(" ".join(words)))
    monkeypatch.setattr(accounts.grp, "getgrnam", lambda name: SimpleNamespace(gr_mem=["theirs", "old"]))
    found = Record(members=["old"])
    switch.Switch(found, True, 0, False, check_mode=False)._set_members(["new"])
    assert commands == ["gpasswd --add new lineage-spool", "gpasswd --delete old lineage-spool"]
    assert found.members == ["new"]


@pytest.mark.parametrize("allowed", [True, False])
def test_switching_off_restarts_a_unit_only_if_that_is_allowed(monkeypatch, allowed):
    monkeypatch.setattr(switch.Record, "load", lambda: switch.Record(stale={"flow": "1"}))
    monkeypatch.setattr(switch.restart, "pending", lambda found, changing: list(found.stale))
    options = {"restart": allowed, "drain_timeout": 1, "kill_tasks": False}
    result = switch.reconcile("absent", {}, {}, "", [], [], check_mode=True, **options)
    assert (result["changed"], result["restart_pending"]) == ((True, []) if allowed else (False, ["flow"]))


def test_the_reconciler_has_the_units_settings_and_shows_none_of_its_secrets(find, tmp_path):
    shown = {"Environment": f'AIRFLOW_HOME={tmp_path} "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN=mysql://u:h1d\\"$den@db/a"'}
    copied, unit = reconciler.unit_files(find(shown=shown, environment="OTHER=h1dden-too"))
    variables = units.parse_environment_file(copied["content"])
    assert variables["AIRFLOW__DATABASE__SQL_ALCHEMY_CONN"] == 'mysql://u:h1d"$den@db/a'
    assert (copied["mode"], copied["secret"], "OTHER" in variables) == ("0600", True, False)
    assert "h1d" not in unit["content"]
    read = [line.partition("=-")[2] for line in unit["content"].splitlines() if line.startswith("EnvironmentFile")]
    assert read == [copied["path"], f"{tmp_path}/env", units.ENVIRONMENT_FILE]
    assert f"User={getpass.getuser()}\n" in unit["content"]


def test_switching_off_removes_the_reconciler_and_its_notes(tmp_path, monkeypatch):
    monkeypatch.setattr(paths, "UNITS", tmp_path)
    monkeypatch.setitem(reconciler.NOTES, "path", str(tmp_path / "notes"))
    (tmp_path / "notes").mkdir()
    (tmp_path / reconciler.UNIT).write_text(additions.HEADER)
    monkeypatch.setattr(switch.Record, "load", switch.Record)
    options = {"restart": True, "drain_timeout": 1, "kill_tasks": False}
    result = switch.reconcile("absent", {}, {}, "", [], [], check_mode=True, **options)
    assert result["diff"] == [{"prepared": f"remove {reconciler.UNIT}\nremove {tmp_path}/notes"}]


@pytest.mark.parametrize(
    ("cfg", "seconds"),
    [
        ("", "90"),
        ("[core]\ntask_success_overtime = 20\n[openlineage]\nexecution_timeout = 100", "130"),
        ("[core]\ntask_success_overtime = 600", "600"),
    ],
)
def test_a_task_outlives_the_making_of_its_last_event(find, cfg, seconds):
    variables = additions.variables(find(cfg=cfg), {"execution_timeout": "60"})
    assert variables["AIRFLOW__CORE__TASK_SUCCESS_OVERTIME"] == seconds


def test_a_session_has_the_namespace_that_was_added_to_the_units(find, tmp_path, monkeypatch):
    (tmp_path / "lineage_agent").mkdir()
    (tmp_path / "lineage_agent/echo.py").write_text(
        "import json, os\nprint(json.dumps({'value': os.environ[json.loads(input())[0]]}))"
    )
    (tmp_path / "added").write_text(additions.environment_file({"AIRFLOW__OPENLINEAGE__NAMESPACE": "ours"}))
    monkeypatch.setattr(paths, "AGENT_SOURCE", tmp_path)
    monkeypatch.setattr(units, "ENVIRONMENT_FILE", str(tmp_path / "added"))
    start = subprocess.Popen  # only root may set the groups
    monkeypatch.setattr(subprocess, "Popen", lambda *args, extra_groups, **more: start(*args, **more))
    with session(find(environment="AIRFLOW__OPENLINEAGE__NAMESPACE=theirs"), program="echo") as ask:
        assert ask("AIRFLOW__OPENLINEAGE__NAMESPACE") == "ours"
