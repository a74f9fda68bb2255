"""Asks relays to send again what a restore of their Marquez has discarded. The module relay_resend runs it."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from lineage_agent.base.answer import serve
from lineage_agent.base.events import text
from lineage_agent.delivery.spool import delivered, resend
from lineage_agent.delivery.spool.layout import RELAY_REPORT, Spool
from lineage_agent.delivery.spool.survey import timestamp

_LAST_NOTICE = "restored"
# The notice has the time of another host's clock, and Marquez stores an event after its answer.
_MARGIN_SECONDS = 60


def request(spools: list[str], notice: str, since: float, check_mode: bool) -> dict[str, Any]:
    asked, warnings, start = [], [], max(0, int(since) - _MARGIN_SECONDS)
    for path in filter(Path.is_dir, map(Path, spools)):
        with Spool(path) as spool:
            with suppress(OSError):
                if spool.top.read(_LAST_NOTICE, 4096) == notice.encode():
                    continue
            asked.append(str(path))
            if (gap := delivered.gap_until(spool)) > since:
                warnings.append(
                    f"{path} no longer has the events from {timestamp(since)} to {timestamp(gap)}, "
                    "so Marquez does not get them back. openlineage_keep_days says how long they are kept."
                )
            if not check_mode:
                for source in (*_earlier_names(path), None):
                    resend.ask(spool, start, source)
                spool.top.write(_LAST_NOTICE, notice.encode())
    return {"changed": bool(asked), "spools": asked, "warnings": warnings}


def _earlier_names(path: Path) -> list[str]:
    """The retired connections that delivered to the same URL."""
    retired = sorted((path.parent / resend.RETIRED).glob("*"))
    return [other.name for other in retired if (url := _url(other)) and url == _url(path)]


def _url(path: Path) -> str | None:
    try:
        with Spool(path) as spool:
            return text(spool.read_json(RELAY_REPORT), "url")
    except OSError:
        return None


if __name__ == "__main__":
    serve(request)
