"""Every link in a page, and every page that the code names, leads somewhere."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[3]
DOCS = ROOT / "docs"
_LISTED = subprocess.check_output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], cwd=ROOT)
FILES = [ROOT / name for name in _LISTED.decode().split("\0") if (ROOT / name).is_file()]
PAGES = [path for path in FILES if path.suffix == ".md"]


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text())


def anchors(page):
    """As GitHub derives them from the headings."""
    titles = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in link]


def resolves(link, start):
    name, _, anchor = link.partition("#")
    target = (start if start.is_dir() else start.parent) / name if name else start
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_their_anchors_resolve(page):
    assert [link for link in links(page) if not resolves(link, page)] == []


def test_the_pages_that_any_file_names_exist():
    named = [
        (str(path.relative_to(ROOT)), mention)
        for path in FILES
        for mention in re.findall(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", path.read_text(errors="replace"))
    ]
    assert any(name.endswith(".py") for name, _ in named)
    assert [(name, mention) for name, mention in named if not resolves(mention, ROOT)] == []


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    listed = {index, *(DOCS / link.partition("#")[0] for link in links(index))}
    assert [page for page in PAGES if page.is_relative_to(DOCS) and page not in listed] == []
