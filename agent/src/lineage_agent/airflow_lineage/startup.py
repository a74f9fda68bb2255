"""The one place where the agent hooks into Airflow's OpenLineage provider.

`[openlineage] extractors` names `Startup`, so the provider imports this file as it builds its listener: in the
scheduler, the API server and each task, before any event.
"""

import importlib
import logging

log = logging.getLogger(__name__)

# Modules of this package. The `install()` of each changes the provider, and one that fails leaves the others working.
_PARTS: tuple[str, ...] = ("task_events", "run_ids")


class Startup:
    """An extractor for no operator."""

    @classmethod
    def get_operator_classnames(cls) -> list[str]:
        return []


for _part in _PARTS:
    try:
        importlib.import_module(f"{__package__}.{_part}").install()
    except Exception as error:
        log.warning("This OpenLineage provider runs without lineage_agent's %s: %r", _part, error)
