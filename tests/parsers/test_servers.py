"""Users' text, as the servers themselves read it from their files."""

import base64
import grp
import http.client
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from pathlib import Path

import psycopg
import pytest

from ansible_collections.lineage.stack.plugins.filter import quoting
from texts import texts, values

TOKENS = sorted({f"{text}-0123456789abcdef{text}" for text in texts(400) if all("!" <= c <= "~" for c in text)})
PASSWORDS = values(30, without="\n")
NGINX = """
daemon off; user {user} {group}; pid {folder}/pid; error_log stderr;
events {{}}
http {{
    access_log off;
    {temporary}
    map $http_authorization $producer {{ default ""; include {folder}/producers.conf; }}
    server {{
        listen unix:{socket};
        location = /producer {{ return 200 $producer; }}
        location = /reader {{ auth_basic reader; auth_basic_user_file {folder}/readers; empty_gif; }}
    }}
}}
"""


def program(name):
    found = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    assert found, f"These tests need {name}. On Debian: apt install {name}"
    return found


def connect(path):
    connection = socket.socket(socket.AF_UNIX)
    connection.connect(str(path))
    return connection


def listens(path):
    """The file appears a moment before its server listens."""
    with socket.socket(socket.AF_UNIX) as probe:
        return probe.connect_ex(str(path)) == 0


@contextmanager
def server(command_for):
    """Yields the path of its socket, which must be short."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "socket")
        with subprocess.Popen(command_for(path), cwd=folder, stdout=subprocess.DEVNULL) as process:
            try:
                while not listens(path):
                    assert process.poll() is None, "it refused its configuration"
                    time.sleep(0.005)
                yield path
            finally:
                process.terminate()


@pytest.fixture(scope="module")
def nginx(render):
    user, group = pwd.getpwuid(os.getuid()).pw_name, grp.getgrgid(os.getgid()).gr_name
    variables = {
        "gateway_producers": {f"p{index}": token for index, token in enumerate(TOKENS)},
        "gateway_readers": {f"r{index}": password for index, password in enumerate(PASSWORDS)},
        "own_group": group,
    }
    folder = render("gateway.yml", "marquez", variables)
    temporary = " ".join(f"{kind}_temp_path {folder};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))

    def command(path):
        text = NGINX.format(user=user, group=group, folder=folder, temporary=temporary, socket=path)
        (folder / "nginx.conf").write_text(text)
        return [program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]

    with server(command) as path:

        def get(route, authorization):
            with closing(http.client.HTTPConnection("gateway")) as connection:
                connection.sock = connect(path)
                connection.request("GET", route, headers={"Authorization": authorization})
                answer = connection.getresponse()
                return answer.status, answer.read()

        yield get


def test_nginx_knows_each_token_and_no_near_one(nginx):
    for index, token in enumerate(TOKENS):
        assert nginx("/producer", f"Bearer {token}") == (200, f"p{index}".encode())
        for other in (f"{token}x", f"x{token}", token.replace("abcdef", "ABCDEF"), f"_{token[1:]}"):
            assert nginx("/producer", f"Bearer {other}") == (200, b"")


def test_nginx_knows_each_password(nginx):
    for index, password in enumerate(PASSWORDS):
        logins = (base64.b64encode(f"r{index}:{text}".encode()).decode() for text in (password, f"{password}x"))
        assert [nginx("/reader", f"Basic {login}")[0] for login in logins] == [200, 401], password


@pytest.mark.parametrize("password", ["".join(texts(0)), *texts(4)[-4:]], ids=range(5))
def test_redis_knows_its_password(password, tmp_path):
    def command(path):
        text = f'port 0\nunixsocket {path}\nsave ""\nrequirepass "{quoting.hex_escaped(password)}"\n'
        (tmp_path / "redis.conf").write_text(text)
        return [program("redis-server"), tmp_path / "redis.conf"]

    with server(command) as path, connect(path) as connection:
        for text, answer in ((f"{password}x", b"-WRONGPASS"), (password, b"+OK")):
            connection.sendall(b"*2\r\n$4\r\nAUTH\r\n$%d\r\n%s\r\n" % (len(text.encode()), text.encode()))
            assert connection.recv(1000).startswith(answer)


def test_postgresql_reads_any_setting(postgresql_socket):
    settings = {f"mine.v{index}": text for index, text in enumerate(texts(300))}
    with Path(postgresql_socket, "data/postgresql.conf").open("a", encoding="utf-8", newline="") as file:
        file.writelines(f"{name} = {quoting.postgresql_value(text)}\n" for name, text in settings.items())
    with psycopg.connect(host=postgresql_socket, user="postgres", client_encoding="utf8") as connection:
        found = connection.execute("SELECT name, setting FROM pg_file_settings WHERE name LIKE 'mine.%'").fetchall()
    assert dict(found) == settings
