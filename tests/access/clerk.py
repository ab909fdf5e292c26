"""A stand-in for Clerk on loopback: its key set, its Backend API, its tokens and its webhook."""

import base64
import itertools
import json
import threading
import time
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import jwt
from cryptography.hazmat.primitives.asymmetric import rsa
from standardwebhooks import Webhook

SECRET_KEY = "sk_test_of_the_stand_in"
WEBHOOK_SECRET = "whsec_" + base64.b64encode(b"the stand-in's webhook key").decode()
ORIGIN = "https://console.example"
KEYS_PATH = "/.well-known/jwks.json"
ABSENT = object()

_numbers = itertools.count()


@cache
def private_key(name):
    return rsa.generate_private_key(65537, 2048)


def address(email, status="verified"):
    verification = status and {"status": status, "strategy": "email_code"}
    return {"id": f"idn_{next(_numbers)}", "email_address": email, "verification": verification}


def signed_headers(body, secret=WEBHOOK_SECRET, age=0):
    at, message_id = int(time.time()) - age, f"msg_{next(_numbers)}"
    signature = Webhook(secret).sign(message_id, datetime.fromtimestamp(at, UTC), body)
    return {"svix-id": message_id, "svix-timestamp": str(at), "svix-signature": signature}


def send_event(client, kind, data):
    body = json.dumps({"object": "event", "type": kind, "data": data}).encode()
    return client.deliver("/webhooks/clerk", body, signed_headers(body))


class Clerk:
    def __init__(self):
        self.users = {}
        self.keys = {"ins_1": "first"}
        """The name of each published key, by `kid`."""
        self.asked = []
        self.trouble = None
        """A function that gives (status, body, headers) in place of every answer."""
        clerk = self

        class Requests(BaseHTTPRequestHandler):
            def do_GET(self):
                clerk.asked.append(self.path)
                status, body, headers = (clerk.trouble or clerk._answer)(self)
                body = body if isinstance(body, bytes) else json.dumps(body).encode()
                with suppress(OSError):
                    self.send_response(status)
                    for name, value in {"Content-Length": len(body), **headers}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Requests)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.environ = {
            "FOLIOT_CLERK_ISSUER": self.url,
            "FOLIOT_CLERK_API_URL": f"{self.url}/v1",
            "FOLIOT_CLERK_SECRET_KEY": SECRET_KEY,
            "FOLIOT_CLERK_AUTHORIZED_PARTIES": ORIGIN,
            "FOLIOT_CLERK_WEBHOOK_SECRET": WEBHOOK_SECRET,
        }
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()

    def _answer(self, request):
        if request.path == KEYS_PATH:
            keys = [
                jwt.algorithms.RSAAlgorithm.to_jwk(private_key(name).public_key(), as_dict=True)
                | {"kid": kid, "alg": "RS256", "use": "sig"}
                for kid, name in self.keys.items()
            ]
            return 200, {"keys": keys}, {}
        if request.headers["Authorization"] != f"Bearer {SECRET_KEY}":
            return 401, {"errors": [{"code": "authentication_invalid"}]}, {}
        if user := self.users.get(request.path.removeprefix("/v1/users/")):
            return 200, user, {}
        return 404, {"errors": [{"code": "resource_not_found"}]}, {}

    def lookups(self, user):
        return self.asked.count(f"/v1/users/{user['id']}")

    def sign_up(self, name=None, addresses=None, clerk_id=None):
        clerk_id = clerk_id or f"user_{next(_numbers)}"
        addresses = addresses or [address(f"{clerk_id}@example.com")]
        self.users[clerk_id] = {
            "object": "user",
            "id": clerk_id,
            "first_name": name,
            "last_name": None,
            "primary_email_address_id": addresses[0]["id"],
            "email_addresses": addresses,
            "updated_at": 1_700_000_000_000,
        }
        return self.users[clerk_id]

    def token(self, user, *, key="first", kid="ins_1", **changes):
        """Of a new session, unless `sid` is given. It lasts for a whole test run."""
        now = int(time.time())
        claims = {
            "v": 2,
            "iss": self.url,
            "sub": user["id"],
            "sid": f"sess_{next(_numbers)}",
            "azp": ORIGIN,
            "sts": "active",
            "iat": now,
            "nbf": now - 5,
            "exp": now + 3600,
        } | changes
        claims = {name: value for name, value in claims.items() if value is not ABSENT}
        return jwt.encode(claims, private_key(key), "RS256", {"kid": kid, "oiat": now})

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
