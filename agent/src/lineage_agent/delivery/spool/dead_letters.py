"""Events that left the queue without being sent as they were: refused or repaired. Each has a note that says why."""

import json
import os
from contextlib import suppress

from lineage_agent.base.events import Json
from lineage_agent.delivery.spool import names
from lineage_agent.delivery.spool.layout import QUEUE, SET_ASIDE, Spool

NOTE_SUFFIX = ".note"


class DeadLetters:
    def __init__(self, spool: Spool, name: str) -> None:
        self._spool = spool
        self._name = name
        self._used: int | None = None

    def events(self) -> list[str]:
        return sorted(filter(names.is_event, self._spool.names(self._name)))

    def notes(self) -> list[str]:
        """The events that have a note. A replayed event leaves its note here until it is delivered."""
        return [name.removesuffix(NOTE_SUFFIX) for name in self._spool.names(self._name) if name.endswith(NOTE_SUFFIX)]

    def note(self, name: str) -> Json:
        return self._spool.read_json(name + NOTE_SUFFIX, self._name)

    def take(self, name: str, note: Json) -> None:
        """Move an event here from the queue."""
        folder = self._spool.folder(self._name)
        # A full disk has no room for the note, and must still drain.
        with suppress(OSError):
            folder.write(name + NOTE_SUFFIX, json.dumps(note).encode() + b"\n")
        folder.remove(name)
        self._spool.folder(QUEUE).move(name, folder)
        if self._used is not None:
            self._used += _cost(name)

    def discard(self, name: str) -> None:
        folder = self._spool.folder(self._name)
        folder.remove(name)
        folder.remove(name + NOTE_SUFFIX)

    def trim(self, limit: int) -> list[str]:
        """Past the limit, discard the oldest events and return them. It frees a tenth more, to list less often."""
        if self._used is not None and self._used <= limit:
            return []
        events = self.events()
        self._used = sum(map(_cost, events))
        discarded = []
        if self._used > limit:
            for name in events:
                if self._used <= limit * 0.9:
                    break
                self.discard(name)
                self._used -= _cost(name)
                discarded.append(name)
        return discarded


def replay(spool: Spool) -> int:
    """Put every set-aside event back at its old place in the queue, and say how many there were."""
    moved = 0
    for name in DeadLetters(spool, SET_ASIDE).events():
        with suppress(FileNotFoundError):
            spool.folder(SET_ASIDE).move(name, spool.folder(QUEUE))
            moved += 1
    if moved:
        os.fsync(spool.folder(QUEUE).fd)
    return moved


def _cost(name: str) -> int:
    return names.cost(name) + names.on_disk(1)
