"""An OpenLineage transport that writes to spools on the local disk, so that no pipeline waits for a backend.

It masks each event once, for all of its outputs.

transport:
  type: lineage_agent.transport.SpoolTransport
  spools: [/var/spool/lineage/marquez]
"""

import json
import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from openlineage.client.serde import Serde
from openlineage.client.transport.transport import Config, Transport

from lineage_agent.airflow_lineage import run_notes, secrets
from lineage_agent.base.files import append_line
from lineage_agent.spool.writer import DroppedError, write_event

__all__ = ["SpoolTransport"]

log = logging.getLogger(__name__)
# The stock console transport's logger, so that events show up wherever its events would.
console_log = logging.getLogger("openlineage.client.transport.console")


@dataclass(repr=False)  # http holds tokens
class SpoolConfig(Config):
    spools: Sequence[str] = ()
    console: bool = False
    file: str | None = None
    http: Sequence[dict[str, Any]] = ()
    # This is the provider's only transport, so its masking can replace the provider's.
    airflow: bool = False
    notes: str | None = None  # where the reconciler learns which events were sent

    @classmethod
    def from_dict(cls, params: dict[str, Any]) -> "SpoolConfig":
        """Other keys are ignored, because the client merges in those of every other source of settings."""
        spools, console, file = params.get("spools") or [], params.get("console") or False, params.get("file") or None
        if not isinstance(spools, list) or not all(map(_is_absolute, spools)):
            raise ValueError(f"transport.spools is {spools!r}. Write a list of absolute paths.")
        if not isinstance(console, bool):
            raise ValueError(f"transport.console is {console!r}. Write true or false.")
        if file is not None and not _is_absolute(file):
            raise ValueError(f"transport.file is {file!r}. Write an absolute path.")
        if (notes := params.get("notes") or None) and not _is_absolute(notes):
            raise ValueError(f"transport.notes is {notes!r}. Write an absolute path.")
        http = params.get("http") or []
        if not isinstance(http, list) or not all(isinstance(item, dict) and "url" in item for item in http):
            raise ValueError("transport.http is no list of backends. Give each its url.")
        if not (spools or console or file or http):
            raise ValueError("The transport has nowhere to write. Set transport.spools, console, file or http.")
        return cls(spools, console, file, http, params.get("airflow") is True, notes)


class SpoolTransport(Transport):
    kind = "spool"
    config_class = SpoolConfig

    def __init__(self, config: SpoolConfig) -> None:
        self.config = config
        self._backends: dict[int, Transport] = {}
        if config.airflow:
            secrets.retire_redactor()

    def emit(self, event: Any) -> None:
        masked = secrets.masked(json.loads(Serde.to_json(event)))
        line = json.dumps(masked)
        body = line.encode()
        for spool in dict.fromkeys(self.config.spools):
            try:
                write_event(spool, body)
            except DroppedError as error:
                log.error("Dropped a lineage event for %s: %s", spool, error)
        if self.config.file:
            try:
                append_line(self.config.file, body, shared=True)
            except OSError as error:
                log.error("Dropped a lineage event for the file %s: %s", self.config.file, error)
        if self.config.console:
            console_log.info("%s", line)
        faults = self._post(masked) if self.config.http else []
        if self.config.notes:
            run_notes.note(self.config.notes, masked, [url for url, _ in faults])
        for _, fault in faults[1:]:
            log.warning("Failed to emit OpenLineage event: %s", fault)
        if faults:
            raise faults[0][1]  # for the provider to log that it failed to emit

    def _post(self, event: Any) -> list[tuple[str, Exception]]:
        """Tries every backend. Returns the URL and the fault of each that failed."""
        from lineage_agent.delivery.direct import http_transport

        faults = []
        for index, settings in enumerate(self.config.http):
            try:
                if index not in self._backends:
                    self._backends[index] = http_transport(settings)
                self._backends[index].emit(event)
            except Exception as error:
                faults.append((settings["url"], error))
        return faults


def _is_absolute(path: object) -> bool:
    return isinstance(path, str) and os.path.isabs(path) and "\0" not in path
