"""Puts the data, the scripts and the libraries into one file."""

import base64
import hashlib
import json
import re
from pathlib import Path
from string import Template

from lineage_agent.base import paths
from lineage_agent.base.events import Json
from lineage_agent.errors import AgentError

# By their Debian package.
LIBRARIES = {"libjs-chart.js": paths.CHART_JS, "python3-xstatic-dagre": paths.DAGRE_JS}
_ASSETS = Path(__file__).with_name("assets")
_SCRIPTS = ("text", "table", "layout", "nodes", "trace", "links", "graph", "details", "charts", "sections", "main")


def libraries() -> list[str]:
    if missing := [package for package, path in LIBRARIES.items() if not path.is_file()]:
        raise AgentError(f"The page's libraries are missing. Run report.yml, or: apt install {' '.join(missing)}")
    # With a source map named, a browser's tools would ask for it.
    return [re.sub(r"(?m)^//# sourceMappingURL=.*$", "", path.read_text("utf-8")) for path in LIBRARIES.values()]


def render(data: Json) -> str:
    charts, layout = libraries()
    style = _asset("page.css")
    script = '"use strict";\n' + "".join(_asset(f"{name}.js") for name in _SCRIPTS)
    # The browser itself then refuses any request, and any script but these.
    policy = (
        f"default-src 'none'; script-src {_hash(charts)} {_hash(script)}; style-src {_hash(style)}; "
        "worker-src blob:; img-src data:; base-uri 'none'; form-action 'none'"
    )
    parts = {"policy": policy, "style": style, "charts": charts, "script": script}
    return Template(_asset("page.html")).substitute(parts, layout=_inert(layout), data=_inert(data))


def _asset(name: str) -> str:
    return (_ASSETS / name).read_text("utf-8")


def _inert(value: object) -> str:
    """JSON that cannot end its script element."""
    return json.dumps(value, separators=(",", ":")).replace("<", "\\u003c")


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
