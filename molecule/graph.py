"""What Marquez shows to a person, read through the routes that its UI calls."""

from urllib.parse import quote, urlencode


class Graph:
    """Jobs are named within `jobs`, and tables within `tables`, without their database."""

    def __init__(self, stack, host, jobs, tables="postgres://127.0.0.1:5432", database="shop"):
        self.stack, self.host, self.jobs, self.tables, self.database = stack, host, jobs, tables, database

    def get(self, *path, **query):
        """None for what Marquez does not have."""
        route = "/".join(quote(part, safe="") for part in path)
        status, answer = self.stack.request(
            self.host, "GET", f"http://127.0.0.1:5000/api/v1/{route}?{urlencode(query)}"
        )
        assert status in (200, 404), answer
        return answer if status == 200 else None

    def edges(self, job):
        """The job's inputs and outputs."""
        node_id = f"job:{self.jobs}:{job}"
        for node in (self.get("lineage", nodeId=node_id, depth=1) or {"graph": []})["graph"]:
            if node["id"] == node_id:
                inputs = {self._short(edge["origin"]) for edge in node["inEdges"]}
                return inputs, {self._short(edge["destination"]) for edge in node["outEdges"]}
        return None

    def columns(self, table):
        """Each column of the table that has sources, with those."""
        node_id = f"dataset:{self.tables}:{self.database}.{table}"
        found = {}
        for node in (self.get("column-lineage", nodeId=node_id, depth=1) or {"graph": []})["graph"]:
            column = node["data"]
            # inputFields has the sources of only one of the table's writers.
            if column["dataset"] == f"{self.database}.{table}" and node["inEdges"]:
                found[column["field"]] = {self._short(e["destination"]).replace(":", ".") for e in node["inEdges"]}
        return found

    def table(self, table, *more):
        return self.get("namespaces", self.tables, "datasets", f"{self.database}.{table}", *more)

    def runs(self, job):
        """Oldest first."""
        answer = self.get("namespaces", self.jobs, "jobs", job, "runs", limit=100) or {"runs": []}
        return sorted(answer["runs"], key=lambda run: run["createdAt"])

    def _short(self, node_id):
        return node_id.partition(":")[2].removeprefix(f"{self.tables}:{self.database}.")
