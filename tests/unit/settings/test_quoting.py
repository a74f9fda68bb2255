"""Users' text comes back unchanged from each parser that reads it."""

import configparser
import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlsplit

import jinja2
import pytest
import yaml

from ansible_collections.lineage.stack.plugins.filter import quoting

ROOT = Path(__file__).parents[3]
PIECES = [
    *"%$@/#\"'`\\;:=?&+*![]{}<>|~ \t\naZ0é日😀\x85\u2028",
    *("%%", "%(a)s", "%41", "%n", "${X}", "$X", "$(id)", "{{ 1 }}", "\\n", "\\\n", "\n#", "\n[a]", " ;", "://a:b@"),
]


def texts(count, without=""):
    chance = random.Random(count)
    pieces = [piece for piece in PIECES if not set(piece) & set(without)]
    return pieces + ["".join(chance.choices(pieces, k=chance.randint(2, 8))) for _ in range(count)]


def sourced(text):
    """The environment of a program that the airflow launcher starts."""
    done = subprocess.run(["/bin/sh"], input=f"set -a\n{text}env -0".encode(), env={}, capture_output=True, check=True)
    return dict(entry.split("=", 1) for entry in done.stdout.decode().split("\0")[:-1])


def test_a_shell_reads_an_environment_file():
    variables = {f"V{index}": text for index, text in enumerate(["", "a\rb", *texts(300)])}
    assert variables.items() <= sourced(quoting.to_env_file(variables)).items()


def test_yaml_reads_escaped_text_in_which_nothing_can_be_substituted():
    for text in texts(100):
        escaped = quoting.yaml_escaped(text)
        assert re.fullmatch(r"[\w\\]+", escaped)
        assert yaml.safe_load(f'key: "{escaped}"') == {"key": text}


def test_a_pattern_of_escaped_text_matches_that_text_alone():
    candidates = {text.encode() for text in texts(100)}
    for text in texts(100):
        pattern = re.compile(quoting.hex_escaped(text).encode())
        assert list(filter(pattern.fullmatch, candidates)) == [text.encode()]


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_systemd_reads_the_words_of_a_command(tmp_path):
    words = ["", ";", *texts(100)]
    unit = tmp_path / "words.service"
    unit.write_text(f"[Service]\nExecStart={quoting.unit_command(['/bin/true', *words])}\n")
    environment = os.environ | {"SYSTEMD_LOG_LEVEL": "debug", "LC_ALL": "C.UTF-8"}
    dump = subprocess.run(["systemd-analyze", "verify", unit], env=environment, capture_output=True).stdout
    line = re.search(rb"Command Line: /bin/true (.*)", dump)[1]
    # The dump has C's escapes, and one before $ and ` too. "$$" becomes "$" only as the command starts.
    shown = [bare or quoted for quoted, bare in re.findall(rb'"((?:\\.|[^"\\])*)"|([^ ]+)', line)]
    shown = [re.sub(rb"\\(.)", lambda found: found[1] if found[1] in b"$`" else found[0], word) for word in shown]
    parsed = [word.decode("unicode_escape").encode("latin-1").decode() for word in shown]
    assert parsed == [word.replace("$", "$$") for word in words]


def as_airflow_reads(run):
    """Airflow prefers the environment to its file, which it reads with configparser's interpolation."""
    engine = jinja2.Environment(trim_blocks=True)
    engine.filters["lineage.stack.airflow_value"] = quoting.airflow_value
    template = engine.from_string((ROOT / "roles/airflow/templates/airflow.cfg.j2").read_text())
    text = template.render({"__airflow_run": run})
    parser = configparser.ConfigParser()
    parser.read_string(text)
    environment = sourced(quoting.to_env_file(run["environment"] | {"PATH": os.defpath}))

    def get(section, option):
        name = f"AIRFLOW__{section.replace('.', '_')}__{option}".upper()
        return environment[name] if name in environment else parser.get(section, option)

    return get, text, environment


@pytest.mark.parametrize("section", ["custom", "providers.odbc"])
def test_any_option_reaches_airflow(accept, section):
    values = {f"option_{index}": f"{text}." for index, text in enumerate(texts(300)) if not text.startswith("~/")}
    values |= {"padded": " a ", "a_password": "hidden-1", "database": "postgresql://a:hidden-2@h/d"}
    get, text, _ = as_airflow_reads(accept({"airflow_config": {section: values}}).runtime())
    assert {option: get(section, option) for option in values} == values
    assert "%%" in text
    assert "hidden-" not in text


@pytest.mark.parametrize("password", ["".join(texts(0)) + ".", *texts(8)[-8:]], ids=range(9))
def test_any_password_survives_in_every_url_and_file(accept, password):
    password += "."
    variables = {
        "airflow_database": {"host": "2001:db8::5", "user": "me@corp", "password": password},
        "airflow_executor": "celery",
        "redis_password": password,
        "airflow_smtp": {"host": "example.com", "sender": "a@example.com", "password": password},
        "airflow_env": {"MINE": password},
    }
    run = accept(variables).runtime()
    _, _, environment = as_airflow_reads(run)
    files = {file["name"]: file["content"] for file in run["secret_files"]}
    for url in (files["sql_alchemy_conn"], files["sql_alchemy_conn_async"], environment["AIRFLOW_CONN_LINEAGE_CANARY"]):
        parts = urlsplit(url.partition(":")[2])  # an underscore in its scheme is SQLAlchemy's own
        assert (unquote(parts.username), unquote(parts.password)) == ("me@corp", password)
        assert (parts.hostname, parts.port) == ("2001:db8::5", 5432)
    assert unquote(urlsplit(files["broker_url"]).password) == password
    assert json.loads(environment["AIRFLOW_CONN_SMTP_DEFAULT"])["password"] == password
    assert environment["MINE"] == password
