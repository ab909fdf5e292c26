"""An HTTP client that sends exactly the bytes it is given."""

import json
import select
import socket
from dataclasses import dataclass
from http.client import parse_headers

PATIENCE = 20


def head(path="/open", *, method="POST", version="1.1", **headers):
    """Header names are written with underscores; a value of None leaves a default one out."""
    fields = {"Host": "foliot.test", "Content_Type": "application/json", **headers}
    lines = [f"{method} {path} HTTP/{version}"]
    lines += [f"{name.replace('_', '-')}: {v}" for name, v in fields.items() if v is not None]
    return ("\r\n".join(lines) + "\r\n\r\n").encode("latin-1")


def request(path="/open", body=b"{}", **options):
    return head(path, Content_Length=len(body), **options) + body


def chunked_head(path="/open", **options):
    return head(path, Transfer_Encoding="chunked", **options)


def chunk(data, extensions=b""):
    return b"%x%s\r\n%s\r\n" % (len(data), extensions, data)


def json_of_size(size):
    return b'{"pad":"' + b"x" * (size - 10) + b'"}'


@dataclass
class Answer:
    status: int
    headers: object
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Wire:
    def __init__(self, port):
        self.sock = socket.create_connection(("127.0.0.1", port), PATIENCE)
        self._file = self.sock.makefile("rb", buffering=0)

    def send(self, data):
        self.sock.sendall(data)
        return self

    def finish_sending(self):
        self.sock.shutdown(socket.SHUT_WR)
        return self

    def answer(self, *, has_body=True):
        line = self._file.readline()
        assert line, "the connection closed with no reply"
        headers = parse_headers(self._file)
        size = int(headers.get("Content-Length", 0)) if has_body else 0
        body = b""
        while len(body) < size and (piece := self._file.read(size - len(body))):
            body += piece
        return Answer(int(line.split()[1]), headers, body)

    def rest(self):
        """All that comes until the server closes its side."""
        return self._file.readall()

    def has_input(self, timeout=0):
        poll = select.poll()
        poll.register(self.sock, select.POLLIN)
        return bool(poll.poll(timeout * 1000))

    def close(self):
        self._file.close()
        self.sock.close()
