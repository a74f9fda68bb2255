"""The quoting filters, against the parsers that start quickly. tests/parsers has Airflow and the servers."""

import os
import re
import shutil
import subprocess

import pytest
import yaml

from ansible_collections.lineage.stack.plugins.filter import quoting
from texts import texts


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
