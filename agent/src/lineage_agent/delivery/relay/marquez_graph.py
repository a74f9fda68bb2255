"""What Marquez needs in an ordinary event to draw it right. Each change depends on that event alone."""

from lineage_agent.base.events import Event, Json, mapping, objects, text

# Marks a facet that the relay made whole. Such a schema lists only the columns that column lineage names.
PRODUCER = "urn:lineage-stack:relay"
UNTYPED = "UNKNOWN"

_ANY_FACET = "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/BaseFacet"
# The facets that Marquez refuses without _producer and _schemaURL.
_CHECKED = {
    "run": ("nominalTime", "parent", "parentRun"),
    "job": ("documentation", "sourceCodeLocation", "sql", "jobType"),
    "dataset": ("documentation", "schema", "lifecycleStateChange", "dataSource", "columnLineage", "symlinks"),
}
# Marquez's own name for no source. Giving it a URL also mends a list of sources that fails already.
_NO_SOURCE = {"name": "default", "uri": "unknown"}


def complete(event: Event) -> list[str]:
    """Most events need some of this, so it is reported as no repair, which would be logged and kept."""
    completion = _Completion(event.data)
    completion.withhold_outputs()
    if mapping(event.data, "run"):
        for output in objects(event.data, "outputs"):
            completion.column_lineage(output)
    for part in ("run", "job"):
        completion.sign(mapping(event.data, part, "facets"), part)
    for dataset in (*objects(event.data, "inputs"), *objects(event.data, "outputs"), mapping(event.data, "dataset")):
        if _is_named(dataset):
            completion.dataset(dataset)
    if completion.changed:
        event.encode()
    return []


def _is_named(dataset: Json) -> bool:
    return text(dataset, "namespace") is not None and text(dataset, "name") is not None


def _key(dataset: Json) -> tuple[str | None, str | None]:
    return text(dataset, "namespace"), text(dataset, "name")


def _facet(owner: Json, name: str, /, **content: object) -> Json:
    """The facet, which is made with this content if there is none."""
    facets = owner["facets"] = mapping(owner, "facets")
    if not mapping(facets, name):
        facets[name] = {"_producer": PRODUCER, "_schemaURL": _ANY_FACET, **content}
    return mapping(facets, name)


def _is_indirect(source: Json) -> bool:
    """The condition of a CASE does give a column its value."""
    ways = objects(source, "transformations")
    return bool(ways) and all(way.get("type") == "INDIRECT" and way.get("subtype") != "CONDITIONAL" for way in ways)


class _Columns:
    """The columns of a dataset's schema facet."""

    def __init__(self, dataset: Json) -> None:
        self._dataset = dataset
        names = [name for field in objects(dataset, "facets", "schema", "fields") if (name := text(field, "name"))]
        self._names = set(names)
        self._spellings: dict[str, list[str]] = {}
        for name in names:
            self._spellings.setdefault(name.lower(), []).append(name)

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def admit(self, name: str) -> str:
        """The schema's spelling of a name that it lacks. If it has none, the column is added."""
        if len(spellings := self._spellings.get(name.lower(), [])) == 1:
            return spellings[0]
        schema = _facet(self._dataset, "schema")
        if not isinstance(schema.get("fields"), list):
            schema["fields"] = []
        schema["fields"].append({"name": name, "type": UNTYPED})
        self._names.add(name)
        return name


class _Completion:
    def __init__(self, data: Json) -> None:
        self._data = data
        self._inputs: dict[tuple[str | None, str | None], _Columns] = {}
        self.changed = False

    def withhold_outputs(self) -> None:
        """Marquez makes a version of each output, even for a run that failed. A stream has written all the same."""
        data = self._data
        failed = (text(data, "eventType") or "").upper() in ("FAIL", "ABORT")
        streams = (text(data, "job", "facets", "jobType", "processingType") or "").upper() == "STREAMING"
        if failed and not streams and mapping(data, "run") and (outputs := objects(data, "outputs")):
            _facet(data["run"], "lineageStack_unwritten")["outputs"] = outputs
            data["outputs"] = []
            self.changed = True

    def column_lineage(self, output: Json) -> None:
        """Marquez draws an edge only between columns of schema facets, from an input of the same run."""
        facet = mapping(output, "facets", "columnLineage")
        if not (fields := mapping(facet, "fields")):
            return
        columns = _Columns(output)
        for name in list(fields):
            sources = self._direct_sources(facet, mapping(fields, name))
            for source in sources:
                self._source(source)
            if sources and name not in columns:
                if (spelled := columns.admit(name)) not in fields:
                    fields[spelled] = fields.pop(name)
                self.changed = True

    def _direct_sources(self, facet: Json, column: Json) -> list[Json]:
        given = objects(column, "inputFields")
        direct = [source for source in given if _is_named(source) and text(source, "field")]
        if indirect := [source for source in direct if _is_indirect(source)]:
            direct = [source for source in direct if not _is_indirect(source)]
            facet["dataset"] = list({repr(item): item for item in objects(facet, "dataset") + indirect}.values())
        if column and column.get("inputFields") != direct:
            column["inputFields"] = direct
            self.changed = True
        return direct

    def _source(self, source: Json) -> None:
        if not self._inputs:
            for listed in objects(self._data, "inputs"):
                columns = _Columns(listed)
                for name in (listed, *objects(listed, "facets", "symlinks", "identifiers")):
                    self._inputs.setdefault(_key(name), columns)
        if _key(source) not in self._inputs:
            added = {"namespace": source["namespace"], "name": source["name"]}
            self._data["inputs"] = [*objects(self._data, "inputs"), added]
            self._inputs[_key(source)] = _Columns(added)
        if source["field"] not in (columns := self._inputs[_key(source)]):
            source["field"] = columns.admit(source["field"])
            self.changed = True

    def dataset(self, dataset: Json) -> None:
        for column in objects(dataset, "facets", "schema", "fields"):
            if column.get("type") is None:
                column["type"] = UNTYPED
                self.changed = True
        if not (text(dataset, "facets", "dataSource", "uri") or "").strip():
            _facet(dataset, "dataSource", **_NO_SOURCE)["uri"] = _NO_SOURCE["uri"]
            self.changed = True
        self.sign(dataset["facets"], "dataset")

    def sign(self, facets: Json, part: str) -> None:
        for name in _CHECKED[part]:
            facet = facets.get(name)
            if isinstance(facet, dict) and None in (facet.get("_producer"), facet.get("_schemaURL")):
                facet["_producer"] = facet.get("_producer") or "unknown"
                facet["_schemaURL"] = facet.get("_schemaURL") or _ANY_FACET
                self.changed = True
