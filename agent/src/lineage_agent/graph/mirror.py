"""Keeps the graph's copy of the events equal to Marquez's.

Marquez finds events only by their own times, so one that arrives late can be anywhere. It also counts them. A span
whose count has changed is halved until it fits a page, and that page replaces the span's events. So an event that is
late, comes twice, or goes with retention or a restore needs no case of its own.
"""

from collections.abc import Iterator

from lineage_agent.graph import facts, recording
from lineage_agent.graph.catalog import Catalog
from lineage_agent.graph.database import Database

PAGE = 400


class Mirror:
    def __init__(self, db: Database, marquez: Catalog) -> None:
        self._db, self._marquez = db, marquez
        self.lost_events = False

    def follow(self, start: int, end: int) -> Iterator[None]:
        """Copies a page at each step, the newest first."""
        with self._db.writing():
            # The count comes before the page, so an event that arrives between the two is looked for again.
            there = self._marquez.count(start, end)
            if there == self.counted(start, end):
                return
            cut = self._cut(start, end) if there > PAGE else None
            if cut is None:
                self._copy(start, end, there)
        if cut is None:
            yield
        else:
            yield from self.follow(cut, end)
            yield from self.follow(start, cut)

    def counted(self, start: int, end: int) -> int:
        within = "SELECT sum(events) FROM slices WHERE since >= %s AND since < %s AND until <= %s"
        return int(self._db.value(within, start, end, end) or 0)

    def slice_start(self, at: int) -> int:
        """`at`, or the start of the slice that has it."""
        found = self._db.ask("SELECT since FROM slices WHERE until > %s ORDER BY until LIMIT 1", at)
        return min([at, *(since for (since,) in found)])

    def _cut(self, start: int, end: int) -> int | None:
        """Between two slices if it can, so that those which have not changed are not read again."""
        slices = self._db.ask("SELECT since, until FROM slices WHERE since >= %s AND since < %s", start, end)
        if bounds := sorted({bound for row in slices for bound in row if start < bound < end}):
            return int(bounds[len(bounds) // 2])
        return (start + end) // 2 if end - start > 1 else None

    def _copy(self, start: int, end: int, there: int) -> None:
        events = [facts.of_event(event) for event in self._marquez.events(start, end, there)] if there else []
        # Marquez's database rounds a time to microseconds, and Python cuts it off.
        events = [event._replace(at=min(max(event.at, start), end - 1)) for event in events]
        self.lost_events |= recording.replace_events(self._db, start, end, events)
        self._db.ask("DELETE FROM slices WHERE since >= %s AND since < %s", self.slice_start(start), end)
        if there:
            self._db.ask("INSERT INTO slices VALUES (%s, %s, %s)", start, end, there)
