"""A task's inlets and outlets as datasets, whether or not their scheme's provider is installed."""

from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any
from urllib.parse import urlsplit

from airflow.providers.openlineage import conf
from airflow.providers.openlineage.extractors import OperatorLineage
from openlineage.client.event_v2 import Dataset

from lineage_agent.airflow_lineage import scope
from lineage_agent.tracing.uris import dataset_name


def declared(manager: Any, task: Any, task_instance: Any, succeeded: bool) -> Any:
    """Without `task_instance`, the assets that the task gave to its aliases are left out."""
    outlets = [*task.outlets, *_of_this_run(task, task_instance)] if succeeded else []
    for inlet in filter(_is_alias, task.inlets):
        scope.current().miss("Airflow does not record which assets of an alias a task has read", inlet.name)
    inputs, outputs = ([_dataset(manager, item) for item in side] for side in (task.inlets, outlets))
    return OperatorLineage(inputs=list(filter(None, inputs)), outputs=list(filter(None, outputs)))


def _dataset(manager: Any, item: Any) -> Any:
    if type(item).__name__ == "AssetNameRef":
        from airflow.sdk.execution_time.context import OutletEventAccessors

        item = OutletEventAccessors()[item].key
    uri = getattr(item, "uri", None)
    if not isinstance(uri, str):
        return manager.convert_to_ol_dataset(item)
    if not urlsplit(uri).scheme or "/" not in uri:
        return Dataset("file" if uri.startswith("/") else f"airflow://{conf.namespace()}", uri)
    return manager.convert_to_ol_dataset(_asset(uri, item)) or Dataset(*dataset_name(uri))


def _asset(uri: str, item: Any) -> Any:
    if hasattr(item, "extra"):
        return item
    from airflow.providers.common.compat.assets import Asset

    return Asset(uri=uri)


def _of_this_run(task: Any, task_instance: Any) -> Iterator[Any]:
    """The assets that the task gave to its aliases."""
    if task_instance is None or not any(map(_is_alias, task.outlets)):
        return
    if hasattr(task_instance, "_ti_context_from_server"):
        for accessor in task_instance.get_template_context()["outlet_events"].values():
            yield from (event.dest_asset_key for event in accessor.asset_alias_events)
        return
    # Airflow 2 does not keep the task's context, but has stored its events by now.
    from airflow.models.dataset import DatasetEvent
    from airflow.utils.session import create_session

    source = {f"source_{key}": getattr(task_instance, key) for key in ("dag_id", "run_id", "task_id", "map_index")}
    with create_session() as session:
        events = session.query(DatasetEvent).filter_by(**source)
        if task_instance.start_date:  # an earlier try may have given others
            events = events.filter(DatasetEvent.timestamp >= task_instance.start_date)
        yield from [SimpleNamespace(uri=event.uri) for event in events]


def _is_alias(item: Any) -> bool:
    return type(item).__name__ in ("AssetAlias", "DatasetAlias")
