"""Runs on a test host: a webhook and a mail server on loopback, which append what they get to files."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from socketserver import StreamRequestHandler, TCPServer


def note(kind, text):
    with open(f"/run/alert-receiver.{kind}", "a") as file:
        print(text, file=file)


class Webhook(BaseHTTPRequestHandler):
    def do_POST(self):
        note("webhook", self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.send_response(204)
        self.end_headers()


class Mail(StreamRequestHandler):
    def handle(self):
        self.wfile.write(b"220 ready\r\n")
        for line in self.rfile:
            if line.upper().startswith(b"DATA"):
                self.wfile.write(b"354 go on\r\n")
                note("mail", json.dumps(b"".join(iter(self.rfile.readline, b".\r\n")).decode()))
            self.wfile.write(b"221 bye\r\n" if line.upper().startswith(b"QUIT") else b"250 ok\r\n")


if __name__ == "__main__":
    TCPServer.allow_reuse_address = True
    threading.Thread(target=TCPServer(("127.0.0.1", 18425), Mail).serve_forever).start()
    HTTPServer(("127.0.0.1", 18480), Webhook).serve_forever()
