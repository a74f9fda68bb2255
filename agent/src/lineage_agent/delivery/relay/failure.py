"""What a write that failed says about the backend, and about the event."""

import enum
from dataclasses import dataclass, field

from lineage_agent.base.events import Json
from lineage_agent.delivery.spool.survey import timestamp

# The stack's gateway says this with a 403, to an event that a limited token may not post.
OTHER_NAMESPACE = "This token may not post to the job namespace"


class Blame(enum.Enum):
    CONNECTION = enum.auto()  # No event would have passed.
    UNCLEAR = enum.auto()  # Marquez answers 500 both without its database and to an event that it cannot store.
    REQUEST = enum.auto()  # Usually the event, but a proxy can answer 400 to everything.
    EVENT = enum.auto()


@dataclass(frozen=True)
class Failure:
    kind: str
    blame: Blame
    message: str
    status: int | None = None
    retry_after: float = 0.0
    may_still_land: bool = False
    at: str = field(default_factory=timestamp)

    @classmethod
    def of_status(cls, status: int, detail: str, retry_after: float = 0.0) -> "Failure":
        kind, blame, advice = _meaning(status)
        message = " ".join(filter(None, (f"HTTP {status}.", advice, detail)))
        return cls(kind, blame, message, status, retry_after, may_still_land=status == 504)

    def public(self) -> Json:
        return {"kind": self.kind, "status": self.status, "message": self.message, "at": self.at}


def _meaning(status: int) -> tuple[str, Blame, str]:
    if 300 <= status < 400:
        return "redirect", Blame.CONNECTION, "A redirect is no delivery: give the connection the API's own URL."
    if status in (401, 403):
        return "unauthorized", Blame.CONNECTION, "Check the connection's token."
    if status == 407:
        return "unauthorized", Blame.CONNECTION, "Check the proxy's credentials."
    if status in (404, 405, 410):
        return "not_found", Blame.CONNECTION, "Check the connection's URL."
    if status == 429:
        return "throttled", Blame.CONNECTION, "The backend asks for fewer requests."
    if status in (408, 504):
        return "timeout", Blame.UNCLEAR, ""
    if status == 503:
        return "server_error", Blame.CONNECTION, ""
    if status in (413, 422):
        return "server_error", Blame.EVENT, ""
    return "server_error", Blame.REQUEST if 400 <= status < 500 else Blame.UNCLEAR, ""
