"""Posts the salvaged events to Marquez, in their order. A run that is cut off goes on where it was."""

import time
from pathlib import Path
from typing import Any

from lineage_agent.base.answer import serve
from lineage_agent.base.files import locked, write
from lineage_agent.base.web import Client, NoAnswerError, Url
from lineage_agent.errors import AgentError

# Marquez answers 500 both to an event that it can never store and for some seconds after its database is back.
_PAUSES = (1, 2, 4, 8)
_PATIENCE = 180


class Marquez:
    def __init__(self, port: int, admin_port: int) -> None:
        self._api = Client(Url.parse(f"http://127.0.0.1:{port}/api/v1/lineage", "marquez_port"), timeout=120)
        self._health = Client(Url.parse(f"http://127.0.0.1:{admin_port}/healthcheck", "marquez_admin_port"), timeout=20)

    def takes(self, event: bytes) -> bool:
        """False for an event that it keeps refusing while it is healthy."""
        pauses, outages = list(_PAUSES), 0
        while not 200 <= (status := _status(self._api, event)) < 300:
            if status in (400, 413, 422):
                return False
            if status == 500 and _status(self._health) == 200:
                if not pauses:
                    return False
                time.sleep(pauses.pop(0))
            elif (outages := outages + 1) > _PATIENCE:
                raise AgentError(f"Marquez takes no events at {self._api.url.public_url} ({status or 'no answer'}).")
            else:
                pauses = list(_PAUSES)
                time.sleep(1)
        return True


def _status(client: Client, event: bytes | None = None) -> int:
    try:
        return client.request("POST" if event else "GET", body=event).status
    except NoAnswerError:
        return 0


def main(state: str, port: int, admin_port: int) -> dict[str, Any]:
    folder, refused = Path(state, "resend"), Path(state, "resend-refused.jsonl")
    marquez, sent, skipped = Marquez(port, admin_port), 0, 0
    with locked(folder):
        for path in sorted(folder.glob("*.jsonl")):
            progress = path.with_suffix(".offset")
            with path.open("rb") as events:
                events.seek(int(progress.read_bytes()) if progress.exists() else 0)
                while event := events.readline():
                    if marquez.takes(event):
                        sent += 1
                    else:
                        skipped += 1
                        refused.touch(mode=0o600)
                        with refused.open("ab") as file:
                            file.write(event)
                    write(progress, str(events.tell()).encode())
            path.unlink()
        for leftover in folder.iterdir():
            leftover.unlink()
    warnings = [f"Marquez refused {skipped} of the events since the dump. They are in {refused}."] if skipped else []
    return {"changed": bool(sent or skipped), "sent": sent, "refused": skipped, "warnings": warnings}


if __name__ == "__main__":
    serve(main)
