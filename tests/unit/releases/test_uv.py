"""uv's own install, from an index that this test serves."""

import base64
import hashlib
import io
import platform
import re
import subprocess
import threading
import zipfile
from pathlib import Path

import pytest
from werkzeug import Request, Response
from werkzeug.serving import make_server

from ansible_collections.lineage.stack.plugins.module_utils.host import http
from ansible_collections.lineage.stack.plugins.module_utils.host.task import TaskError
from ansible_collections.lineage.stack.plugins.module_utils.releases import uv

NAME = f"uv-{uv.VERSION}-py3-none-test.whl"


@pytest.fixture
def wheel(monkeypatch):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(f"uv-{uv.VERSION}.data/scripts/uv", "#!/bin/sh\necho unpacked\n")
    data = buffer.getvalue()
    monkeypatch.setitem(uv._WHEELS, (platform.system(), platform.machine()), ("test", hashlib.sha256(data).hexdigest()))
    monkeypatch.setattr(http, "_PAUSES", (0, 0))
    return data


@pytest.fixture
def index(wheel):
    class Index:
        def __init__(self):
            self.page = f'<a href="../../files/{NAME}#sha256=0" data-requires-python="&gt;=3.8">{NAME}</a>'
            self.file, self.login, self.outages, self.requests = wheel, None, 0, []

        def answer(self, request):
            self.requests.append(request)
            if len(self.requests) <= self.outages:
                return Response(status=503)
            if self.login and request.headers.get("Authorization") != f"Basic {base64.b64encode(self.login).decode()}":
                return Response(status=403)
            body = {"/simple/uv/": self.page, f"/files/{NAME}": self.file}.get(request.path)
            return Response(body, 404 if body is None else 200)

    found = Index()
    server = make_server("127.0.0.1", 0, Request.application(found.answer))
    found.address = f"127.0.0.1:{server.port}"
    found.network = {"UV_DEFAULT_INDEX": f"http://{found.address}/simple/", "no_proxy": "127.0.0.1"}
    threading.Thread(target=server.serve_forever, args=[0.01]).start()
    yield found
    server.shutdown()


def works(program):
    return subprocess.check_output([program], text=True) == "unpacked\n"


def test_it_is_fetched_once_and_through_a_short_outage(index, tmp_path):
    index.outages = 2
    assert works(uv.install(tmp_path, index.network))
    assert works(uv.install(tmp_path, index.network))
    assert len(index.requests) == 4


def test_the_login_of_the_index_is_sent_and_never_shown(index, tmp_path):
    index.login = b"me@corp:p/w%"
    with pytest.raises(TaskError, match=r"403.*stack_package_index") as refusal:
        uv.install(tmp_path, index.network | {"UV_DEFAULT_INDEX": f"http://me:hidden@{index.address}/simple"})
    assert "hidden" not in str(refusal.value)
    given = {"UV_DEFAULT_INDEX": f"http://me%40corp:p%2Fw%25@{index.address}/simple"}
    assert works(uv.install(tmp_path, index.network | given))


def test_the_proxy_gets_the_request_and_its_login(index, tmp_path):
    network = {"UV_DEFAULT_INDEX": "http://index.invalid/simple", "http_proxy": f"http://a:b%40@{index.address}"}
    assert works(uv.install(tmp_path, network))
    seen = {(request.host, request.headers["Proxy-Authorization"]) for request in index.requests}
    assert seen == {("index.invalid", f"Basic {base64.b64encode(b'a:b@').decode()}")}


@pytest.mark.parametrize(("part", "words"), [("file", "checksum differs"), ("page", f"does not offer {NAME}")])
def test_another_file_is_not_installed(index, tmp_path, part, words):
    setattr(index, part, "something else")
    with pytest.raises(TaskError, match=words):
        uv.install(tmp_path, index.network)
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


def test_a_bundle_needs_no_index(index, wheel, tmp_path):
    network = index.network | {"UV_FIND_LINKS": str(tmp_path)}
    with pytest.raises(TaskError, match="bundle_architecture"):
        uv.install(tmp_path, network)
    (tmp_path / NAME).write_bytes(wheel)
    assert works(uv.install(tmp_path, network))
    assert index.requests == []


def test_locks_are_written_by_the_uv_that_reads_them():
    pins = (Path(__file__).parents[3] / "requirements/dev.txt").read_text()
    assert re.search(r"(?m)^uv==(\S+)", pins)[1] == uv.VERSION, (
        "Give module_utils/releases/uv.py that version and its checksums"
    )
