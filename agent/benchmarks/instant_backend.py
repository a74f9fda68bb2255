"""A backend that answers 201 at once, doing as little as it can so that it hides none of the sender's cost."""

import re
import socket
import threading

_LENGTH = re.compile(rb"content-length: *(\d+)", re.IGNORECASE)


def serve(connection: socket.socket) -> None:
    with connection, connection.makefile("rb") as stream:
        length = 0
        while line := stream.readline():
            if found := _LENGTH.match(line):
                length = int(found[1])
            elif line == b"\r\n":
                stream.read(length)
                connection.sendall(b"HTTP/1.1 201 Created\r\nContent-Length: 0\r\n\r\n")


def main() -> None:
    with socket.create_server(("127.0.0.1", 0)) as server:
        print(server.getsockname()[1], flush=True)
        while True:
            threading.Thread(target=serve, args=(server.accept()[0],), daemon=True).start()


if __name__ == "__main__":
    main()
