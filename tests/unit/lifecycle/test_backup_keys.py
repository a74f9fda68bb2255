"""Which SSH keys encrypt a copy, and what a sender's key may do on its peer."""

import hashlib
import os
import pwd
import shlex
import subprocess

import pytest

from ansible_collections.lineage.stack.plugins.module_utils.host import files, task
from ansible_collections.lineage.stack.plugins.module_utils.lifecycle import backup_keys, backup_peer, backups

SENDER = {"name": "db", "components": ["airflow", "marquez"], "environment": "prod", "keep": 14, "max_mb": None}


def make_key(path, *options, passphrase=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["ssh-keygen", "-q", "-N", passphrase, "-f", path, *(options or ["-ted25519"])], check=True)
    return " ".join(path.with_suffix(".pub").read_text().split()[:2])


@pytest.mark.parametrize(
    ("line", "usable"),
    [
        ("{} ann@laptop", True),
        ('from="10.0.0.0/8,command=x",no-pty {}', True),
        ('environment="A=b c" {} command="a comment"', True),
        ('no-pty,COMMAND="echo \\"log in as ubuntu\\"; sleep 10" {}', False),
        ("cert-authority {}", False),
        ("# {}", False),
        ("{}AAAA", False),
    ],
)
def test_only_a_persons_key_counts(tmp_path, line, usable):
    key = make_key(tmp_path / "key")
    assert backup_keys.usable(line.format(key)) == ([key] if usable else [])


def test_only_keys_that_age_takes_count(tmp_path):
    kinds = [("-trsa", "-b2048"), ("-trsa", "-b1024"), ("-tecdsa",)]
    keys = [make_key(tmp_path / str(index), *kind) for index, kind in enumerate(kinds)]
    assert backup_keys.usable("\n".join(keys)) == keys[:1]


def test_survey_finds_login_keys_and_private_keys_and_makes_its_own_once(tmp_path, monkeypatch):
    monkeypatch.setattr(backup_keys, "_server_settings", dict)
    ssh = tmp_path / pwd.getpwnam("root").pw_dir.lstrip("/") / ".ssh"
    held = [make_key(ssh / "locked", passphrase="with a passphrase"), make_key(ssh / "old", "-tecdsa", "-mPEM")]
    for public in ssh.glob("*.pub"):
        public.unlink()
    with pytest.raises(task.TaskError, match=r"backup_copy_to would send .* Set backup_recipients"):
        backup_keys.survey("root", True, True, ["backup_copy_to"], False, tmp_path)
    (ssh / "authorized_keys").write_text(login := make_key(tmp_path / "laptop"))
    monkeypatch.setattr(files, "_owner", lambda item, check_mode: (os.geteuid(), os.getegid()))
    assert backup_keys.survey("root", True, True, [], True, tmp_path)["changed"]
    assert not (tmp_path / "etc").exists()
    found = backup_keys.survey("root", True, True, ["backup_copy_to"], False, tmp_path)
    assert (found["login_keys"], found["held_keys"]) == ([login], sorted(held))
    again = backup_keys.survey("root", True, True, [], False, tmp_path)
    assert (again["changed"], again["own_key"]) == (False, found["own_key"])


def test_sender_gets_one_command_keeps_it_while_away_and_loses_it_when_dropped(tmp_path, monkeypatch):
    monkeypatch.setattr(backup_peer.accounts, "reconcile", lambda *_: {"changed": False})
    monkeypatch.setattr(files, "_owner", lambda item, check_mode: (os.geteuid(), os.getegid()))
    folder, key = tmp_path / "my copies/db", make_key(tmp_path / "key")
    authorized = tmp_path / "var/lib/lineage-backup/.ssh/authorized_keys"
    senders = [SENDER | {"folder": str(folder)}]
    assert backup_peer.receive(senders, {"db": key}, False, tmp_path)["held"] == {"db": []}
    options, command, rest = authorized.read_text().split('"')
    assert (options, rest) == ("restrict,command=", f" {key} db\n")
    assert shlex.split(command)[1:] == ["receive-backup", f"--folder={folder}", "--environment=prod", "--keep=14"]
    copy = folder / "airflow-prod-20260101T000000Z.tar.age"
    copy.touch()
    away = backup_peer.receive(senders, {"db": None}, False, tmp_path)
    assert (away["changed"], away["held"]) == (False, {"db": ["airflow"]})
    assert backup_peer.receive([], {}, False, tmp_path)["changed"]
    assert (authorized.exists(), copy.exists()) == (False, True)


def test_peer_hands_out_the_newest_copy_or_the_named_one(tmp_path):
    names = [f"marquez-prod-2026010{day}T000000Z.tar.age" for day in (1, 2)]
    for name in [*names, "airflow-prod-20260103T000000Z.tar.age"]:
        (tmp_path / name).write_text(name)
    for index, (asked, given) in enumerate([(None, names[1]), (names[0], names[0])]):
        backup_peer.hand_out(str(tmp_path), "marquez", asked, str(tmp_path / str(index)), False)
        assert (tmp_path / str(index)).read_text() == given
    with pytest.raises(task.TaskError, match=f"It has {names[0]}, {names[1]}"):
        backup_peer.hand_out(str(tmp_path), "marquez", "../other", str(tmp_path / "out"), False)


@pytest.mark.parametrize("encrypted", ["a.tar", "a.tar.age"])
def test_a_backup_is_handed_over_and_only_a_copy_made_for_that_is_deleted(tmp_path, monkeypatch, encrypted):
    for name in ("a.tar", encrypted):
        (tmp_path / name).write_text(name)
    answer = {"path": str(tmp_path / "a.tar"), "encrypted": str(tmp_path / encrypted)}
    monkeypatch.setattr(backups, "_ask", lambda program, encrypted_copy, **_: answer if encrypted_copy else {})
    offer = backups.take({}, False, str(tmp_path / "out"), False)["handed_over"]
    assert offer == {"name": encrypted, "sha256": hashlib.sha256(encrypted.encode()).hexdigest()}
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"a.tar": "a.tar", "out": encrypted}
