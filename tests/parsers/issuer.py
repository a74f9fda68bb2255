"""A small OpenID Connect issuer with a private CA. Its name does not resolve, so only its proxy leads there."""

import base64
import json
import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs

from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import padding, rsa

from lineage_agent import certificates

URL = "https://issuer.invalid"
KEY = rsa.generate_private_key(65537, 2048)


def encoded(data):
    return base64.urlsafe_b64encode(data if isinstance(data, bytes) else json.dumps(data).encode()).decode().rstrip("=")


class Handler(BaseHTTPRequestHandler):
    def do_CONNECT(self):
        self.send_response(200)
        self.end_headers()
        with self.server.tls.wrap_socket(self.connection, server_side=True) as tunnel:
            Handler(tunnel, self.client_address, self.server)

    def do_GET(self):
        if self.path == "/keys":
            modulus = encoded(KEY.public_key().public_numbers().n.to_bytes(256))
            self.answer(200, {"keys": [{"kty": "RSA", "kid": "1", "e": "AQAB", "n": modulus}]})
        elif self.path != "/userinfo":
            endpoints = {f"{name}_endpoint": f"{URL}/{name}" for name in ("authorization", "token", "userinfo")}
            self.answer(200, endpoints | {"issuer": URL, "jwks_uri": f"{URL}/keys"})
        elif (subject := self.headers["Authorization"].split()[1]) == "refused":
            self.answer(401, {})
        else:
            self.answer(200, {"sub": subject, "given_name": "Asked"})

    def do_POST(self):
        """The code holds the claims that the test wants in the ID token."""
        claims = json.loads(parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())["code"][0])
        claims = {"iss": URL, "aud": "airflow", "iat": int(time.time()), "exp": int(time.time()) + 600} | claims
        signed = f"{encoded({'alg': 'RS256', 'kid': '1'})}.{encoded(claims)}"
        token = f"{signed}.{encoded(KEY.sign(signed.encode(), padding.PKCS1v15(), hashes.SHA256()))}"
        self.answer(200, {"access_token": claims["sub"], "token_type": "Bearer", "id_token": token})

    def answer(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass


def start(folder):
    certificates.ensure(["issuer.invalid"], 1, folder=folder, group=None)
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    server.tls.load_cert_chain(folder / "host.pem")
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server
