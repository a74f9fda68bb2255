"""Takes events as a catalog would, and at /void takes them and keeps nothing."""

from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Catalog(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        if self.path == "/void/api/v1/lineage":
            status = 201
        elif self.path != "/openapi/openlineage/api/v1/lineage":
            status = 404
        elif self.headers["Authorization"] != "Bearer catalog-token":
            status = 401
        else:
            status = 201
            with open("/root/catalog.jsonl", "ab") as file:
                file.write(body.strip() + b"\n")
        self.send_response(status)
        self.send_header("Content-Length", "0")
        self.end_headers()


ThreadingHTTPServer(("127.0.0.1", 9000), Catalog).serve_forever()
