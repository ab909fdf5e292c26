"""An API to try the example on: 250 contacts in pages of 50. Every fourth request gets 429."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs, urlsplit

CONTACTS = [{"id": n, "email": f"contact{n}@example.com"} for n in range(250)]
PAGE = 50


class Crm(HTTPServer):
    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), Pages)
        self.url = f"http://127.0.0.1:{self.server_port}/contacts"
        self.asked_for: list[int] = []
        self.broken: set[int] = set()


class Pages(BaseHTTPRequestHandler):
    server: Crm

    def do_GET(self) -> None:
        start = int(parse_qs(urlsplit(self.path).query).get("cursor", ["0"])[0])
        self.server.asked_for.append(start)
        if start in self.server.broken:
            self.answer(403, {})
        elif len(self.server.asked_for) % 4 == 0:
            self.answer(429, {})
        else:
            end = start + PAGE
            after = str(end) if end < len(CONTACTS) else None
            self.answer(200, {"contacts": CONTACTS[start:end], "next": after})

    def answer(self, status: int, body: object) -> None:
        self.send_response(status)
        if status == 429:
            self.send_header("Retry-After", "1")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())


if __name__ == "__main__":
    crm = Crm(8765)
    print(f"The contacts are at {crm.url}")
    crm.serve_forever()
