"""The days that a report covers."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property


@dataclass(frozen=True)
class Period:
    """Whole days of UTC, and today up to `end`."""

    end: datetime
    days: int

    @cached_property
    def start(self) -> datetime:
        return self.end.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days=self.days - 1)

    @cached_property
    def dates(self) -> list[date]:
        return [self.start.date() + timedelta(days=day) for day in range(self.days)]

    @cached_property
    def evenings(self) -> list[datetime]:
        """The end of each day."""
        return [min(self.start + timedelta(days=day + 1), self.end) for day in range(self.days)]

    def day(self, moment: datetime) -> int:
        return (moment - self.start).days
