import json
import os

import pytest

from lineage_agent import commands
from lineage_agent.base import paths
from lineage_agent.base.events import parse
from lineage_agent.cli import main
from lineage_agent.delivery.relay import receipts
from lineage_agent.delivery.spool.dead_letters import DeadLetters
from lineage_agent.delivery.spool.layout import Spool
from lineage_agent.spool.writer import write_event


def test_status_finds_every_spool_and_creates_nothing(spool, monkeypatch, capsys):
    monkeypatch.setattr(paths, "SPOOLS", spool.parent)
    (spool.parent / "empty").mkdir()
    os.utime(spool / "queue" / write_event(spool, b"{}"), (1, 1))
    assert main(["status", "--json"]) == 1
    empty, used = json.loads(capsys.readouterr().out)["spools"]
    assert (empty["backlog"], used["backlog"], used["relay_running"]) == (0, 1, False)
    assert ["not running" in used["problems"][0], "has waited" in used["problems"][1]] == [True, True]
    assert os.listdir(spool.parent / "empty") == []


def test_status_names_drops_and_a_nearly_full_spool_and_prints_no_control_codes(spool, capsys):
    names = [write_event(spool, b"{}") for _ in range(2)]
    with Spool(spool) as opened:
        DeadLetters(opened, "set-aside").take(names[0], {"reason": "\x1b[2Jwhy"})
        with opened.ledger() as ledger:
            ledger.max_bytes = 4096
            ledger.count_dropped()
    main(["status", "--spool", str(spool)])
    output = capsys.readouterr().out
    for expected in ("Events were dropped", "4096 of 4096 bytes", "?[2Jwhy"):
        assert expected in output


@pytest.mark.parametrize("command", ["status", "replay"])
def test_missing_spools_are_failures(command, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(paths, "SPOOLS", tmp_path / "missing")
    assert [main([command]), main([command, "--spool", str(tmp_path / "missing")])] == [2, 1]
    output = "".join(capsys.readouterr())
    assert "Name one with --spool" in output
    assert "No such file or directory" in output


@pytest.mark.parametrize("option", ["--listen=5000", "--timeout=5000", "--timeout=nan", "--max-bytes=1G"])
def test_bad_relay_options_are_named(option, spool, capsys):
    with pytest.raises(SystemExit):
        main(["relay", f"--spool={spool}", "--listen=127.0.0.1:0", "--url=no-url", option])
    assert f"argument {option.partition('=')[0]}" in capsys.readouterr().err


def test_a_new_module_is_a_command_and_is_imported_only_when_it_runs(tmp_path, monkeypatch, capsys):
    (tmp_path / "say_no.py").write_text('"""Say no."""\nadd_arguments = id\nrun = lambda args: 7\n')
    (tmp_path / "broken.py").write_text('"""Needs a package."""\nimport a_missing_package\n')
    monkeypatch.setattr(commands, "__path__", [str(tmp_path)])
    assert main(["say-no"]) == 7
    with pytest.raises(SystemExit):
        main(["--help"])
    assert "Needs a package." in capsys.readouterr().out


def test_receipts_are_bounded(monkeypatch, event):
    monkeypatch.setattr(receipts, "_MAX_EVENTS", 3)
    record = receipts.Receipts()
    for name in "abcde":
        record.record(name, parse(event("r", job={"name": name})), receipts.DELIVERED)
    assert [receipt["job_name"] for receipt in record.find(lambda kept: kept.run_id == "r")] == ["c", "d", "e"]
