"""Others' text, made fit for a message."""

from __future__ import annotations


def excerpt(text: str, length: int = 400) -> str:
    """One line, cut between words: half a secret would escape Ansible's masking."""
    line = " ".join(text.split())
    return line if len(line) <= length else line[:length].rpartition(" ")[0] + " ..."


def printable(text: str) -> str:
    """One line. It may quote a spool or a table, whose writers must not get to steer the terminal."""
    return "".join(character if character.isprintable() else "?" for character in " ".join(text.split()))
