"""Where a connection's events go."""

from dataclasses import replace
from typing import Self

from lineage_agent.base.web import Url, escaped

LINEAGE_PATH = "/api/v1/lineage"


class Endpoint(Url):
    @classmethod
    def parse(cls, url: str, source: str = "--url", path: str = LINEAGE_PATH) -> Self:
        """`path` is added to the URL, unless that ends in it. A slash at its end is kept: some servers need it."""
        base = super().parse(url, source)
        below = "/" + escaped(path.lstrip("/"))
        return replace(base, path=base.path.rstrip("/").removesuffix(below.rstrip("/")) + below)
