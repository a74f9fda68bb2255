"""Sends through the provider's transport, to each directly reached backend by itself."""

import copy
import dataclasses
import logging
from collections.abc import Collection

from lineage_agent.base.events import Json
from lineage_agent.base.masking import mask_text
from lineage_agent.transport import SpoolConfig, SpoolTransport

log = logging.getLogger(__name__)


class Sender:
    def __init__(self, config: SpoolConfig) -> None:
        self._local = SpoolTransport(dataclasses.replace(config, http=(), notes=None))
        self._direct = {item["url"]: SpoolTransport(SpoolConfig(http=[item])) for item in config.http}
        self.faults: dict[str, str] = {}  # by URL. A backend that is down is tried once until these are cleared

    def send(self, event: Json, only: Collection[str] | None = None) -> list[str]:
        """Returns the URLs that are still to get the event."""
        if only is None:
            self._local.emit(copy.deepcopy(event))
        return [url for url in self._direct if (only is None or url in only) and not self._post(url, event)]

    def _post(self, url: str, event: Json) -> bool:
        if url in self.faults:
            return False
        try:
            self._direct[url].emit(copy.deepcopy(event))
        except Exception as error:
            message = mask_text(f"{url} did not take the end of {event['job']['name']}: {error}")
            if getattr(getattr(error, "response", None), "status_code", None) in (400, 413, 422):  # it never will
                log.error("%s", message)
                return True
            self.faults[url] = message
        return url not in self.faults
