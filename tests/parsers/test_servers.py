"""Users' text, as the servers themselves read it from their files."""

import base64
import grp
import http.client
import os
import pwd
import socket
import threading
from contextlib import closing, suppress
from pathlib import Path

import psycopg
import pytest
from servers import connect, program, server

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


def test_the_report_is_only_for_logins_and_its_maker_hears_nothing_of_theirs(render):
    user, group = pwd.getpwuid(os.getuid()).pw_name, grp.getgrgid(os.getgid()).gr_name
    variables = {"gateway_readers": {"ada": "pass: wörd"}, "own_group": group}
    variables["openlineage_connections"] = {"marquez": {"url": "http://127.0.0.1:5160"}}
    folder, heard = render("report.yml", "airflow", variables), []
    admin = (folder / "admin.password").read_text().strip()

    def make(listener):
        with suppress(OSError):
            while True:
                with listener.accept()[0] as connection:
                    heard.append(connection.recv(4096))
                    connection.sendall(b"HTTP/1.0 200 OK\r\nContent-Length: 4\r\n\r\npage")

    def command(path):
        text = (folder / "nginx.conf").read_text()
        moved = {
            "listen 127.0.0.1:8444;": f"listen unix:{path};",
            "user lineage-report;": f"user {user} {group}; daemon off;",
            "syslog:server=unix:/dev/log,tag=lineage_gateway,nohostname": f"{folder}/log",
            "/run/lineage-monitor-report.sock": str(path.with_name("maker")),
            **dict.fromkeys(("/run/lineage-report", "/etc/lineage-report"), str(folder)),
        }
        for there, here in moved.items():
            assert there in text
            text = text.replace(there, here)
        (folder / "nginx.conf").write_text(text)
        return [program("nginx"), "-e", "stderr", "-c", folder / "nginx.conf"]

    def ask(login, route="/", method="GET", body=None):
        authorization = f"Basic {base64.b64encode(login.encode()).decode()}" if ":" in login else login
        with closing(http.client.HTTPConnection("gateway")) as connection:
            connection.sock = connect(path)
            connection.request(method, route, body, {"Authorization": authorization, "Cookie": "mine"})
            answer = connection.getresponse()
            return answer.read() if answer.status == 200 else answer.status

    with server(command) as path, socket.create_server(str(path.with_name("maker")), family=socket.AF_UNIX) as maker:
        threading.Thread(target=make, args=[maker], daemon=True).start()
        strangers = ["", "admin:", "ada:wrong", f"ada:{admin}", "lineage-verify:", "Bearer 0123456789abcdef"]
        assert [ask(login) for login in strangers] == [401] * 6
        assert [ask(f"admin:{admin}", "/readers"), ask(f"admin:{admin}", method="POST"), heard] == [404, 403, []]
        assert [ask(f"admin:{admin}"), ask("ada:pass: wörd", "/?mine", body="mine")] == [b"page"] * 2
    assert heard == [b"GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n"] * 2
    assert '"reader":"ada"' in (folder / "log").read_text()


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
