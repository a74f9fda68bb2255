"""The commands on the users' pages work as typed after a pip install, and the quoted messages exist."""

import argparse
import re
import shlex
import tomllib
from pathlib import Path

import pytest

from lineage_agent import cli

ROOT = Path(__file__).parents[3]
FOR_A_CLONE = ("contributing", "benchmarks.md")
PAGES = [page for page in sorted(ROOT.glob("docs/**/*.md")) if not set(page.parts[-2:]) & set(FOR_A_CLONE)]
WHEEL = tomllib.loads((ROOT / "pyproject.toml").read_text())["tool"]["hatch"]["build"]["only-include"]
CLONE_PATH = re.compile(r"(?<![\w/.-])(?:playbooks|inventories|roles|examples|agent|tests|sandbox)/(?!x\b)[\w*/.-]+")


def found(pattern):
    """Each match on any page, with continued lines joined and the comment after a command cut off."""
    texts = (page.read_text().replace("\\\n", " ") for page in (ROOT / "README.md", *PAGES))
    matches = {match.partition("  #")[0].strip() for text in texts for match in re.findall(pattern, text)}
    assert matches
    return sorted(matches)


def source(*patterns):
    return "\n".join(path.read_text() for pattern in patterns for path in ROOT.glob(pattern))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_no_page_needs_a_clone(page):
    text = re.sub(r"\]\(.*?\)|(?m:^Generated .*)", "", page.read_text())
    assert CLONE_PATH.findall(text) == []


@pytest.mark.parametrize("path", found(r"\$COLLECTION/([\w/.-]+)"))
def test_a_file_of_the_collection_is_in_the_wheel(path):
    assert (ROOT / path).exists()
    assert any(Path(path).is_relative_to(folder) for folder in WHEEL)


@pytest.mark.parametrize("command", found(r"(?m)^ansible-playbook (.*)"))
def test_a_play_names_an_installed_playbook_and_real_variables(command):
    (name,) = re.findall(r" lineage\.stack\.(\w+)", command)
    assert (ROOT / f"playbooks/{name}.yml").is_file()
    assert re.match(r"-i \S*hosts\.(yml|ini) ", command)
    specs = source("roles/*/meta/argument_specs.yml")
    assert [variable for variable in re.findall(r"-e (\w+)=", command) if f" {variable}:" not in specs] == []


@pytest.mark.parametrize("command", found(r"(?m)^(?:sudo )?lineage-agent ([^[{\n]*)$"))
def test_the_agent_accepts_its_command(command, monkeypatch):
    parse = argparse.ArgumentParser.parse_args
    ran = argparse.Namespace(run_command=lambda _: 0)
    monkeypatch.setattr(argparse.ArgumentParser, "parse_args", lambda *arguments: parse(*arguments) and ran)
    assert cli.main(shlex.split(command)) == 0


def test_the_symptoms_are_quoted_from_the_code():
    rows = (ROOT / "docs/guides/troubleshoot.md").read_text().splitlines()
    quoted = [text for row in rows if row.startswith("| `") for text in re.findall("`(.*?)`", row.split("|")[1])]
    code = source("plugins/**/*.py", "library/*.py", "agent/src/**/*.py", "roles/*/files/*.py")
    code = re.sub(r'"\n\s*f?"', "", code)  # a message may span several literals
    assert quoted
    assert [text for text in quoted if text not in code] == []
