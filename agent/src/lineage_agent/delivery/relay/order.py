"""Which waiting events may go now: those that have nothing in common with an earlier one."""

from bisect import bisect_left, insort
from collections.abc import Iterable
from dataclasses import dataclass, field
from operator import attrgetter

from lineage_agent.delivery.relay.claims import EXCLUSIVE, Claims

_REMEMBERED_DATASETS = 20_000

_name = attrgetter("name")


@dataclass(slots=True, eq=False)
class Entry:
    """A waiting event, without its content."""

    name: str
    run: int | None
    parent_run: int | None
    claims: Claims
    # A held entry has given up its claims, so only its own run and that run's children wait for it.
    held: bool = False
    waiters: list["Entry"] = field(default_factory=list)


class Order:
    """An entry is ready, or among the waiters of one earlier entry, or taken by the sender."""

    def __init__(self) -> None:
        self._entries: dict[str, Entry] = {}
        self._runs: dict[int | None, list[Entry]] = {}
        # By job or dataset, and then by mode.
        self._lines: dict[int, dict[int, list[Entry]]] = {}
        self._ready: list[Entry] = []
        self._ready_canaries: list[Entry] = []
        self._stored: set[int] = set()
        self._held = 0

    def __len__(self) -> int:
        return len(self._entries)

    def __contains__(self, name: str) -> bool:
        return name in self._entries

    @property
    def is_all_held(self) -> bool:
        return self._held == len(self._entries)

    def depth(self, claims: Claims) -> int:
        """How many events, at least, one with these claims would wait for."""
        return max((len(self._lines.get(key, {}).get(EXCLUSIVE, ())) for key in claims.modes), default=0)

    def add(self, entry: Entry) -> None:
        self._entries[entry.name] = entry
        if entry.run is not None:
            insort(self._runs.setdefault(entry.run, []), entry, key=_name)
        self._claim(entry)
        self._place([entry])

    def take(self, position: float, flying: Iterable[Entry]) -> Entry | None:
        """A canary's event, or else the ready one at this position: 0 is the oldest, and 1 the newest."""
        busy, passed, found = list(flying), [], None
        while not found and (ready := self._ready_canaries or self._ready):
            entry = ready.pop(round(position * (len(ready) - 1)))
            # A replayed event, or one that was held, may have taken its place ahead of this one.
            if self._run_blocker(entry) or self._claim_blocker(entry):
                self._place([entry])
            elif self.clashes(entry, busy):
                passed.append(entry)
            else:
                found = entry
        self._place(passed)
        return found

    def clashes(self, entry: Entry, flying: Iterable[Entry]) -> bool:
        """Whether it must not be sent at the same time as one of these."""
        own = entry.claims.modes
        for other in flying:
            if entry.run is not None and entry.run in (other.run, other.parent_run):
                return True
            if other.run is not None and other.run == entry.parent_run:
                return True
            theirs = other.claims.modes
            if any(not self._is_shared(key, own[key]) or own[key] != theirs[key] for key in own.keys() & theirs.keys()):
                return True
        return False

    def give_back(self, entry: Entry) -> None:
        self._place([entry])

    def hold(self, entry: Entry) -> None:
        """Let other runs pass an entry that was taken, and the rest of its run."""
        self._place(self._set_held(entry, True))

    def remove(self, entry: Entry, stored: bool) -> None:
        """Forget an entry that was taken."""
        if stored:
            if len(self._stored) > _REMEMBERED_DATASETS:
                self._stored.clear()
            self._stored.update(entry.claims.modes)
        del self._entries[entry.name]
        if entry.run is not None and not _leave(self._runs[entry.run], entry):
            del self._runs[entry.run]
        if entry.held:
            self._held -= 1
        else:
            self._unclaim(entry)
        self._place(entry.waiters)

    def _place(self, entries: list[Entry]) -> None:
        while entries:
            entry = entries.pop()
            blocker = self._run_blocker(entry)
            entries += self._set_held(entry, bool(blocker and blocker.held))
            if blocker := blocker or self._claim_blocker(entry):
                blocker.waiters.append(entry)
            else:
                insort(self._ready_canaries if entry.claims.is_canary else self._ready, entry, key=_name)

    def _set_held(self, entry: Entry, held: bool) -> list[Entry]:
        """Returns the entries whose place this may change."""
        if held == entry.held:
            return []
        entry.held = held
        self._held += 1 if held else -1
        (self._unclaim if held else self._claim)(entry)
        waiters, entry.waiters = entry.waiters, []
        return waiters

    def _run_blocker(self, entry: Entry) -> Entry | None:
        return _before(self._runs.get(entry.run, []), entry) or _before(self._runs.get(entry.parent_run, []), entry)

    def _claim_blocker(self, entry: Entry) -> Entry | None:
        for key, own in entry.claims.modes.items():
            for mode, line in self._lines[key].items():
                if mode != own or own == EXCLUSIVE:
                    if blocker := _before(line, entry):
                        return blocker
                elif line[0] is not entry and not self._is_shared(key, own):
                    return line[0]
        return None

    def _is_shared(self, key: int, mode: int) -> bool:
        """The first read of a dataset creates its version, and two at once would create two."""
        return mode != EXCLUSIVE and key in self._stored

    def _claim(self, entry: Entry) -> None:
        for key, mode in entry.claims.modes.items():
            insort(self._lines.setdefault(key, {}).setdefault(mode, []), entry, key=_name)

    def _unclaim(self, entry: Entry) -> None:
        for key, mode in entry.claims.modes.items():
            if not _leave(self._lines[key][mode], entry):
                del self._lines[key][mode]
                if not self._lines[key]:
                    del self._lines[key]


def _before(line: list[Entry], entry: Entry) -> Entry | None:
    index = bisect_left(line, entry.name, key=_name)
    return line[index - 1] if index else None


def _leave(line: list[Entry], entry: Entry) -> list[Entry]:
    del line[bisect_left(line, entry.name, key=_name)]
    return line
